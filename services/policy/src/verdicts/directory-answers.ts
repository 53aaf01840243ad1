import { Injectable } from '@nestjs/common';
import { EXPLAIN_DIRECTORIES, LIST_DIRECTORY_RULES } from '@weir/shared/store/rows';
import { Switchboard } from '@weir/shared/platform/switchboard';
import { PolicyStore } from '../rules/policy-store';
import { Resolving } from './resolving';

/** Policy's part in the list of directories. */
@Injectable()
export class DirectoryAnswers {
  constructor(store: PolicyStore, resolving: Resolving, switchboard: Switchboard) {
    switchboard.on('policy', LIST_DIRECTORY_RULES, async ({ workspaceId }) => {
      const { state } = await store.load(workspaceId);
      return { default: state.default, rules: [...state.directories] };
    });
    switchboard.on('policy', EXPLAIN_DIRECTORIES, async ({ workspaceId, directories }) => {
      const { state } = await store.load(workspaceId);
      return resolving.with(workspaceId, state, (resolver) =>
        directories.map((one) => resolver.explain(one)),
      );
    });
  }
}
