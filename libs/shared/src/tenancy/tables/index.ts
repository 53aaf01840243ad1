export * from './count-derived';
export * from './table-eraser';
