export * from './residue';
export * from './steps';
export * from './table-eraser';
