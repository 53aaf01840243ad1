export type JsonObject = Record<string, unknown>;

export const NONE: readonly never[] = Object.freeze([]);

export function isObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function asObject(value: unknown): JsonObject | undefined {
  return isObject(value) ? value : undefined;
}

export function asText(value: unknown): string | undefined {
  return typeof value === 'string' && value !== '' ? value : undefined;
}

export function asString(value: unknown): string {
  return typeof value === 'string' ? value : '';
}

/** A string as it is, and anything else as JSON. */
export function textOf(value: unknown): string {
  try {
    return typeof value === 'string' ? value : (JSON.stringify(value) ?? '');
  } catch {
    return '(nested too deeply to show)';
  }
}

export function asList(value: unknown): readonly unknown[] {
  return Array.isArray(value) ? value : NONE;
}

/** Clients write some ids as a number in one line and as a string in the next. */
export function asId(value: unknown): string | undefined {
  return typeof value === 'number' ? String(value) : asText(value);
}

export function isAbsentOrText(value: unknown): boolean {
  return value == null || typeof value === 'string';
}

/** The text inside the first `<tag>`, up to the end of the text if it is never closed. */
export function insideTag(text: string, tag: string): string | undefined {
  const opening = text.indexOf(`<${tag}>`);
  if (opening < 0) return undefined;
  const start = opening + tag.length + 2;
  const end = text.indexOf(`</${tag}>`, start);
  return text.slice(start, end < 0 ? undefined : end);
}
