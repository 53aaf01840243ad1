import { Directories } from './directories';
import { SessionList } from './session-list';
import { SessionReader } from './session-reader';
import { SessionSpans } from './session-spans';
import { SessionSummaries } from './session-summaries';

export const BROWSE_PROVIDERS = [Directories, SessionList, SessionReader, SessionSpans, SessionSummaries];
