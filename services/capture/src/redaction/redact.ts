import { type Detector, MARKER, type Span, compileCues, markerFor } from './detector';
import { authorizationHeaders } from './detectors/authorization-headers';
import { cloudSecrets } from './detectors/cloud-secrets';
import { envAssignments } from './detectors/env-assignments';
import { jwts } from './detectors/jwts';
import { prefixedTokens } from './detectors/prefixed-tokens';
import { privateKeys } from './detectors/private-keys';
import { urlPasswords } from './detectors/url-passwords';
import { skip } from './escaped-text';

/** Where two detectors find the same secret, the earlier one names its kind. */
const DETECTORS = [
  privateKeys,
  prefixedTokens,
  jwts,
  cloudSecrets,
  urlPasswords,
  authorizationHeaders,
  envAssignments,
].map((detector) => ({
  detector,
  cue: compileCues(detector.cues, 'y'),
  laterCue: compileCues(detector.cues, 'g'),
}));

const ANY_CUE = compileCues(
  DETECTORS.flatMap(({ detector }) => detector.cues),
  'g',
);
const MARKER_HERE = new RegExp(MARKER, 'y');
const ENDS_WORD = /[ ;&|<>()]|\\(?:t|u00(?:2[0689]|3[bce]|7c))/i;

/** A marker can lay bare a secret that was glued to the one it replaced. The bound keeps time linear. */
const MOST_PASSES = 8;
/** Past so many cues, a scan for each detector is quicker than a stop at every cue. */
const MOST_STOPS = 32;

/**
 * Replaces the credentials in one JSON value with `[redacted:KIND]`, at any depth of escaping, and
 * changes nothing else. The text may be decoded as UTF-8 or as Latin-1. With nothing to replace, the
 * result is the same string.
 */
export function redact(json: string): string {
  let text = json;
  for (let pass = 0; pass < MOST_PASSES; pass++) {
    const secrets = findSecrets(text);
    if (secrets.length === 0) break;
    text = replace(text, secrets);
  }
  return text;
}

/** Whether a marker would take the place of more than one word of a shell command. */
export function hidesWords(json: string): boolean {
  return findSecrets(json).some(
    ({ start, end, kind }) => kind !== 'private-key' && ENDS_WORD.test(json.slice(start, end)),
  );
}

/** One scan of the text, which for nearly every line finds no cue and is all the work there is. */
function cuedDetectors(text: string): Detector[] {
  let uncued = DETECTORS;
  ANY_CUE.lastIndex = 0;
  for (let stops = 1; stops <= MOST_STOPS && ANY_CUE.test(text); stops++) {
    const anchor = ANY_CUE.lastIndex - 1;
    const isLast = stops === MOST_STOPS;
    uncued = uncued.filter(({ cue, laterCue }) => skip(text, anchor, isLast ? laterCue : cue) === anchor);
  }
  if (uncued === DETECTORS) return [];
  return DETECTORS.filter((entry) => !uncued.includes(entry)).map(({ detector }) => detector);
}

function findSecrets(text: string): Span[] {
  return cuedDetectors(text)
    .flatMap((detector) => [...detector.find(text)])
    .filter(({ start, end }) => skip(text, start, MARKER_HERE) !== end)
    .sort((a, b) => a.start - b.start);
}

/** Secrets that overlap become one marker. */
function replace(text: string, secrets: Span[]): string {
  const parts: string[] = [];
  let copied = 0;
  for (const { start, end, kind } of secrets) {
    if (start >= copied) parts.push(text.slice(copied, start), markerFor(kind));
    copied = Math.max(copied, end);
  }
  parts.push(text.slice(copied));
  return parts.join('');
}
