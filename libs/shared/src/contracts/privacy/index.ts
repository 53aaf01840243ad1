export * from './privacy-class';
export * from './subject';
export * from './verdict';
export * from './withholding-reason';
