import { Module } from '@nestjs/common';
import { IdempotencyRecords } from '@weir/shared/tenancy/idempotency';
import { StoreModule } from '../store/store.module';
import { ReadModule } from '../read/read.module';
import { ContentController } from './content/content.controller';
import { GlobalContent } from './content/global-content';
import { ReadingController } from './http/reading.controller';
import { RecordingController } from './http/recording.controller';
import { RunDetails } from './projection/details';
import { RunQuery } from './reading/run-query';
import { RunSummaries } from './reading/run-summaries';
import { StepQuery } from './reading/step-query';
import { PriorRows } from './recording/prior-rows';
import { RunImports } from './recording/run-imports';
import { RunRecorder } from './recording/run-recorder';
import { StateLoader } from './recording/state-loader';
import { RunReplayController } from './replay/replay.controller';

/** Records and reads evaluation runs. */
@Module({
  imports: [StoreModule, ReadModule],
  controllers: [ContentController, ReadingController, RecordingController, RunReplayController],
  providers: [
    IdempotencyRecords,
    GlobalContent,
    RunDetails,
    RunQuery,
    RunSummaries,
    StepQuery,
    PriorRows,
    RunImports,
    RunRecorder,
    StateLoader,
  ],
  exports: [RunImports, IdempotencyRecords],
})
export class RunsModule {}
