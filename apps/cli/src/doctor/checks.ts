import type { Check } from './check';
import { clientFolders } from './client-folders';
import { holds } from './holds';
import { home } from './home';
import { sinks } from './sinks';
import { storedRows } from './stored-rows';

/** In order: a check comes after those whose repairs it needs. */
export const CHECKS: Check[] = [home, clientFolders, storedRows, sinks, holds];
