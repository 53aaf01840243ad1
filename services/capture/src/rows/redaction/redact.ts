import { MARKER, type SecretSpan, markerFor } from './detector';
import { authorizationHeaders } from './detectors/authorization-headers';
import { callArguments } from './detectors/call-arguments';
import { cloudSecrets } from './detectors/cloud-secrets';
import { commandArguments } from './detectors/command-arguments';
import { cookies } from './detectors/cookies';
import { credentialFiles } from './detectors/credential-files';
import { jsonNumbers } from './detectors/json-numbers';
import { jwts } from './detectors/jwts';
import { kubernetesSecrets } from './detectors/kubernetes-secrets';
import { namedValues } from './detectors/named-values';
import { nearbyValues } from './detectors/nearby-values';
import { privateKeys } from './detectors/private-keys';
import { tableColumns } from './detectors/table-columns';
import { tokenShapes } from './detectors/token-shapes';
import { urlPasswords } from './detectors/url-passwords';
import { valuesBeforeNames } from './detectors/values-before-names';
import { liesBetweenStrings } from './escaped-text';
import { KeywordScan } from './keyword-scan';

/** Where two detectors find the same secret, the earlier one names its kind. */
const DETECTORS = [
  privateKeys,
  ...tokenShapes,
  jwts,
  ...cloudSecrets,
  ...urlPasswords,
  ...authorizationHeaders,
  ...cookies,
  ...commandArguments,
  ...credentialFiles,
  kubernetesSecrets,
  jsonNumbers,
  namedValues,
  valuesBeforeNames,
  ...callArguments,
  tableColumns,
  nearbyValues,
];
const SCAN = new KeywordScan(DETECTORS);
const RANKS = new Map(DETECTORS.map((detector, rank) => [detector, rank]));

const MARKERS = new RegExp(MARKER, 'g');
const ENDS_WORD = /[ ;&|<>()]|\\(?:t|u00(?:2[0689]|3[bce]|7c))/i;

/** A marker can lay bare a secret that was glued to the one it replaced. The bound keeps time linear. */
const MOST_PASSES = 8;

/**
 * Replaces the credentials in one JSON value with `[redacted:KIND]`, at any depth of escaping, and
 * changes nothing else, nor any marker. The text may be decoded as UTF-8 or as Latin-1. With nothing
 * to replace, the result is the same string.
 */
export function redact(json: string): string {
  return redactionOf(json).text;
}

/** `hidesWords` if a marker has taken the place of more than one word of a shell command. */
export function redactionOf(json: string): { text: string; hidesWords: boolean } {
  let text = json;
  let hidesWords = false;
  for (let pass = 0; pass < MOST_PASSES; pass++) {
    const secrets = findSecrets(text);
    if (secrets.length === 0) break;
    if (pass === 0)
      hidesWords = secrets.some(
        ({ start, end, kind }) => kind !== 'private-key' && ENDS_WORD.test(json.slice(start, end)),
      );
    text = replace(text, secrets);
  }
  return { text, hidesWords };
}

function findSecrets(text: string): SecretSpan[] {
  const found = SCAN.find(text);
  if (!found) return [];
  const spans = [...found]
    .sort(([a], [b]) => RANKS.get(a)! - RANKS.get(b)!)
    .flatMap(([, ofDetector]) => ofDetector)
    .filter((span) => span.quote || !liesBetweenStrings(text, span.start, span.end))
    .sort((a, b) => a.start - b.start);
  return [...outsideMarkers(text, merged(spans))];
}

/** Secrets that overlap become one. */
function merged(spans: SecretSpan[]): SecretSpan[] {
  const result: SecretSpan[] = [];
  for (const span of spans) {
    const last = result.at(-1);
    if (last && span.start < last.end) last.end = Math.max(last.end, span.end);
    else result.push(span);
  }
  return result;
}

function* outsideMarkers(text: string, spans: SecretSpan[]): Generator<SecretSpan> {
  const markers = text.matchAll(MARKERS);
  let marker = markers.next().value;
  for (const span of spans) {
    const { start, end, kind } = span;
    let from = start;
    while (marker && marker.index < end) {
      if (marker.index > from) yield { start: from, end: marker.index, kind };
      from = Math.max(from, marker.index + marker[0].length);
      if (from > end) break;
      marker = markers.next().value;
    }
    if (from < end) yield { ...span, start: from };
  }
}

function replace(text: string, secrets: SecretSpan[]): string {
  const parts: string[] = [];
  let copied = 0;
  for (const { start, end, kind, quote = '' } of secrets) {
    parts.push(text.slice(copied, start), quote, markerFor(kind), quote);
    copied = end;
  }
  parts.push(text.slice(copied));
  return parts.join('');
}
