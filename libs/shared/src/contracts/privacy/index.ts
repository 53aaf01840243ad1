export * from './policy-questions';
export * from './privacy-class';
export * from './subject';
export * from './withholding-reason';
