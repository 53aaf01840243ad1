export * from './checks';
export * from './damage-notes';
export * from './damaged-segments';
export * from './error-corrector';
export * from './sealed-values';
