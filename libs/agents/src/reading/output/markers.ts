const MARKER = /\[redacted:([a-z-]{1,40})\]/g;
const STAND_IN = /\ue000([a-z-]{1,40})\ue001/g;

/** A directory may be named like a key. Its marker's brackets and colon would end the name, so they are taken out. */
export function withMarkersAsNames(text: string): string {
  return text.includes('[redacted:') ? text.replace(MARKER, '\ue000$1\ue001') : text;
}

export function withMarkersBack(path: string): string {
  return path.includes('\ue000') ? path.replace(STAND_IN, '[redacted:$1]') : path;
}
