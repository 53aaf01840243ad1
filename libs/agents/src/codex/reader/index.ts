import type { ClientReader } from '../../reading/reader';
import { codexContext } from './context';
import { codexFormat } from './line-reader';
import { codexRewriting } from './rewriting';

export const reader: ClientReader = {
  storage: 'json-lines',
  ...codexFormat,
  ...codexContext,
  rewriting: codexRewriting,
};
