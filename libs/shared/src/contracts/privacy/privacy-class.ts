/** From the loosest to the strictest. */
export const PRIVACY_CLASSES = ['full', 'local-only', 'ignore'] as const;
export type PrivacyClass = (typeof PRIVACY_CLASSES)[number];

/** A class that this version does not know counts as `ignore`. */
export function knownClass(name: string): PrivacyClass {
  return PRIVACY_CLASSES.find((known) => known === name) ?? 'ignore';
}

export function isStricter(one: PrivacyClass, other: PrivacyClass): boolean {
  return PRIVACY_CLASSES.indexOf(one) > PRIVACY_CLASSES.indexOf(other);
}
