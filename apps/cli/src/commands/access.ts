import type { Command } from 'commander';
import type { Role, TokenInfo } from '@weir/shared/contracts/api';
import { parseFuture } from '../arguments/times';
import { each, oneOf } from '../arguments/values';
import { wrongUsage } from '../failures';
import { quotaCells } from '../reports/quota-report';
import { moment, table } from '../terminal/text';
import type { Context } from '../context';
import { define } from './define';
import { addWorkspaceEraseCommand } from './erase';
import { addWorkspaceManifestCommand } from './workspace-manifest';
import { addWorkspaceSetCommand } from './workspace-set';

const SHOWN_ONCE = 'Keep it now: it is not shown again.';
const ROLES: Role[] = ['ingest', 'read', 'admin', 'proxy'];

interface TokenOptions {
  role?: Role;
  actor?: string;
  expires?: string;
  credential?: string[];
}

export function addAccessCommands(program: Command, context: Context): void {
  addWorkspaceCommands(define(program, 'workspace', 'manage workspaces', 'workspace create acme'), context);
  addTokenCommands(
    define(program, 'token', 'manage tokens for the HTTP API', 'token create --role read'),
    context,
  );
}

function addWorkspaceCommands(workspace: Command, context: Context): void {
  const { output } = context;

  define(
    workspace,
    'create <name>',
    'create a workspace and its first admin token',
    'workspace create acme',
  ).action(async (name: string) => {
    const created = await context.api.call('createWorkspace', { name });
    if (!output.isJson) output.note(`Created workspace ${name}, with this admin token. ${SHOWN_ONCE}`);
    output.result(created, () => [created.token]);
  });

  define(workspace, 'list', 'list the workspaces', 'workspace list').action(async () => {
    const list = await context.api.call('listWorkspaces', {});
    const cells = list.map(({ id, name, createdAt, quotas, exporter }) => [
      name,
      moment(createdAt),
      ...quotaCells(quotas).map((figure) => ({ figure })),
      exporter,
      id,
    ]);
    const headings = ['NAME', 'CREATED', 'RATE', 'SIZE', 'EXPORTER', 'ID'];
    output.result(list, () => table(headings, cells, 'There are no workspaces.'));
  });

  addWorkspaceSetCommand(workspace, context);
  addWorkspaceManifestCommand(workspace, context);
  addWorkspaceEraseCommand(workspace, context);
}

function addTokenCommands(token: Command, context: Context): void {
  const { output } = context;

  define(
    token,
    'create',
    'create a token, shown this once',
    'token create --role ingest --actor ci --expires 90d',
    'token create --credential openai --actor eval --expires 1d',
  )
    .option('--role <role>', 'ingest, read, admin, or proxy: nothing but its credentials', oneOf(ROLES))
    .option(
      '--credential <name>',
      'let it use this credential through the proxy; may be repeated',
      each(String),
    )
    .option('--actor <name>', 'who its rows are recorded as')
    .option('--expires <when>', 'a date, a time, or a duration such as 90d', parseFuture)
    .action(
      async ({ credential: credentials, role = credentials && 'proxy', actor, expires }: TokenOptions) => {
        if (!role) throw wrongUsage('Say what the token may do, with --role or --credential.');
        const created = await context.api.call('createToken', {
          role,
          actor,
          expiresAt: expires,
          credentials,
        });
        if (!output.isJson)
          output.note(`Created ${role} token ${created.id} for ${created.actor}. ${SHOWN_ONCE}`);
        output.result(created, () => [created.token]);
      },
    );

  define(token, 'list', 'list the tokens, with their last use', 'token list').action(async () => {
    const list = await context.api.call('listTokens', {});
    const headings = ['ID', 'ROLE', 'ACTOR', 'CREDENTIALS', 'LAST USED', 'EXPIRES', 'REVOKED'];
    output.result(list, () =>
      table(
        headings,
        list.map(tokenCells),
        'There are no tokens. Make one with "weir token create --role read".',
      ),
    );
  });

  define(token, 'revoke <id>', 'revoke a token at once', 'token revoke ID').action(async (id: string) => {
    const revoked = await context.api.call('revokeToken', { id });
    output.result(revoked, () => [`Revoked the ${revoked.role} token of ${revoked.actor}.`]);
  });
}

function tokenCells(token: TokenInfo): string[] {
  const { id, role, actor, credentials, lastUsedAt, expiresAt, revokedAt, isSignIn } = token;
  const granted = credentials.map(({ name }) => name).join(',');
  return [
    id,
    isSignIn ? `${role} (console)` : role,
    actor,
    granted,
    moment(lastUsedAt, 'never'),
    moment(expiresAt, 'never'),
    moment(revokedAt),
  ];
}
