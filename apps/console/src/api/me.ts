import { createContext, use } from 'react';
import type { ReplyOf } from '@weir/shared/contracts/api';

export type Me = ReplyOf<'whoAmI'> & {
  isAdmin: boolean;
  /** Spread into the input of a query read. */
  viewer: { includeLocalOnly?: true };
  showLocalOnly: (isShown: boolean) => void;
};

export const MeContext = createContext<Me | null>(null);

export function useMe(): Me {
  return use(MeContext)!;
}
