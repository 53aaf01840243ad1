/**
 * A 64-bit hash of a message id, used to find a summary's session. It runs for every line, where a call into OpenSSL
 * would cost ten times as much. Hashes are stored, so the function must never change.
 */
export function messageHash(id: string): [low: number, high: number] {
  let low = 0x811c9dc5;
  let high = 0x9e3779b9;
  for (let at = 0; at < id.length; at++) {
    const unit = id.charCodeAt(at);
    low = Math.imul(low ^ unit, 0x01000193);
    high = Math.imul(high ^ (high >>> 15) ^ unit, 0x85ebca6b);
  }
  return [low >>> 0, high >>> 0];
}
