export * from './admission.guard';
export * from './bearer-token';
export * from './observe-requests';
export * from './problem.filter';
export * from './serves';
