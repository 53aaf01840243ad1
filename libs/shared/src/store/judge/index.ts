export { askVerdicts } from './ask-verdicts';
export { isPlaced } from './subject-list';
export { SubjectLists } from './subject-lists';
export * from './held-tally';
export * from './judge';
export * from './ruling';
