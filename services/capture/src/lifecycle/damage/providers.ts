import { DamageFinder } from './damage-finder';
import { DamageNotes } from './damage-notes';
import { DamagedRemover } from './damaged-remover';
import { ErrorCorrector } from './error-corrector';
import { Repairs } from './repairs';
import { RescanCheck } from './rescan-check';
import { RowSources } from './row-sources';
import { SegmentRestorer } from './segment-restorer';
import { SessionRebuilder } from './session-rebuilder';
import { StoreChecker } from './store-checker';

export const DAMAGE_PROVIDERS = [
  DamageNotes,
  DamageFinder,
  StoreChecker,
  ErrorCorrector,
  RowSources,
  SegmentRestorer,
  SessionRebuilder,
  DamagedRemover,
  Repairs,
  RescanCheck,
];
