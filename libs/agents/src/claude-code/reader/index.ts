import type { ClientReader } from '../../reading/reader';
import { claudeCodeContext } from './context';
import { claudeCodeFormat } from './line-reader';
import { claudeCodeRewriting } from './rewriting';

export const reader: ClientReader = {
  storage: 'json-lines',
  ...claudeCodeFormat,
  ...claudeCodeContext,
  rewriting: claudeCodeRewriting,
};
