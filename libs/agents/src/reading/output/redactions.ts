const MARKER = /\[redacted:([a-z-]{1,40})\]/g;
const STAND_IN = /\ue000([a-z-]{1,40})\ue001/g;

/** Hides a redaction's brackets and colon, which would end the path of a directory that looks like a secret. */
export function hideRedactions(text: string): string {
  return text.includes('[redacted:') ? text.replace(MARKER, '\ue000$1\ue001') : text;
}

export function restoreRedactions(path: string): string {
  return path.includes('\ue000') ? path.replace(STAND_IN, '[redacted:$1]') : path;
}
