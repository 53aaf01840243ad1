import { TableEraser } from '@weir/shared/tenancy/tables';
import { ActorTokens } from './actor-tokens';
import { CopyNotes } from './copy-notes';
import { Eraser } from './eraser';
import { ErasureRunner } from './erasure-runner';
import { ErasureStore } from '../erasure-records/erasure-store';
import { RowsErasure } from './rows-erasure';
import { RowsSurvey } from './rows-survey';
import { SightingTidier } from './sighting-tidier';
import { WorkspaceErasure } from './workspace-erasure';

export const ERASURE_PROVIDERS = [
  ActorTokens,
  CopyNotes,
  Eraser,
  ErasureRunner,
  ErasureStore,
  RowsErasure,
  RowsSurvey,
  SightingTidier,
  TableEraser,
  WorkspaceErasure,
];
