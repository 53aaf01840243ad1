import type { z } from 'zod';
import type { RouteName } from '../routes';
import { browseSchemas } from './browse';
import { captureSchemas } from './capture';
import { controlSchemas } from './controls';
import { damageSchemas } from './damage';
import { erasureSchemas } from './erasure';
import { exporterSchemas } from './exporter';
import { holdSchemas } from './holds';
import { policySchemas } from './policy';
import { quotaSchemas } from './quotas';
import { recoverySchemas } from './recovery';
import { runSchemas } from './runs';
import { usageSchemas } from './usage';
import { signInSchemas } from './sign-in';
import { vaultSchemas } from './vault';

export { workspaceName } from './fields';
export * from './browse';
export * from './capture';
export * from './controls';
export * from './damage';
export * from './describe-controls';
export * from './describe-issues';
export * from './erasure';
export * from './exporter';
export * from './holds';
export * from './policy';
export * from './quotas';
export * from './recovery';
export * from './runs';
export * from './usage';
export * from './vault';

export interface RouteSchemas {
  /** Path parameters together with the query (GET, DELETE) or the JSON body. */
  input: z.ZodObject;
  /** One line of a JSON Lines request. */
  line?: z.ZodType;
  /** A JSON body that the controller reads itself. */
  body?: z.ZodType;
  /** Required ones, besides the token. */
  headers?: string[];
  reply: z.ZodType;
}

export const SCHEMAS = {
  ...captureSchemas,
  ...usageSchemas,
  ...browseSchemas,
  ...holdSchemas,
  ...runSchemas,
  ...policySchemas,
  ...erasureSchemas,
  ...exporterSchemas,
  ...vaultSchemas,
  ...controlSchemas,
  ...quotaSchemas,
  ...damageSchemas,
  ...recoverySchemas,
  ...signInSchemas,
} satisfies Record<RouteName, RouteSchemas>;

/** What a client sends. */
export type RequestOf<Name extends RouteName> = z.input<(typeof SCHEMAS)[Name]['input']>;
/** What a controller gets, with defaults filled in. */
export type InputOf<Name extends RouteName> = z.output<(typeof SCHEMAS)[Name]['input']>;
export type ReplyOf<Name extends RouteName> = z.output<(typeof SCHEMAS)[Name]['reply']>;
