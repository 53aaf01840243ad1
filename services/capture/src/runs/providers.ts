import { IdempotencyRecords } from '@weir/shared/tenancy/idempotency';
import { ContentController } from './content/content.controller';
import { GlobalContent } from './content/global-content';
import { RunDetails } from './details';
import { ReadingController } from './http/reading.controller';
import { RecordingController } from './http/recording.controller';
import { RunQuery } from './reading/run-query';
import { RunSummaries } from './reading/run-summaries';
import { StepQuery } from './reading/step-query';
import { PriorRows } from './recording/prior-rows';
import { RunImports } from './recording/run-imports';
import { RunRecorder } from './recording/run-recorder';
import { StateLoader } from './recording/state-loader';

export const RUN_CONTROLLERS = [ContentController, RecordingController, ReadingController];
export const RUN_PROVIDERS = [
  GlobalContent,
  IdempotencyRecords,
  RunDetails,
  StateLoader,
  RunRecorder,
  PriorRows,
  RunImports,
  RunSummaries,
  RunQuery,
  StepQuery,
];
