export * from './open-routes.controller';
export * from './readiness';
export * from './request-body';
