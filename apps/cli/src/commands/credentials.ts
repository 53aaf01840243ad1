import { type Command, Option } from 'commander';
import type { CredentialInfo, CredentialKind, ReplyOf } from '@weir/shared/contracts/api';
import { oneOf } from '../arguments/values';
import { wrongUsage } from '../failures';
import { readSecret } from '../terminal/read-secret';
import { moment, table } from '../terminal/text';
import type { Context } from '../context';
import { define } from './define';

const KINDS: CredentialKind[] = ['s3', 'bearer', 'header', 'hmac'];
const ADD_EXAMPLES = [
  'credential add openai --kind bearer --origin https://api.openai.com',
  'credential add lake --kind s3 --origin https://lake.s3.eu-west-1.amazonaws.com < key.txt',
];

export function addCredentialCommands(program: Command, context: Context): void {
  const { output } = context;
  const credential = define(program, 'credential', 'keep secrets for sinks and the proxy', ...ADD_EXAMPLES);

  takingASecret(
    define(credential, 'add <name>', 'add a secret, from standard input or a prompt', ...ADD_EXAMPLES),
  )
    .requiredOption(
      '--kind <kind>',
      's3 (KEY_ID:SECRET[:SESSION_TOKEN]), bearer, header or hmac',
      oneOf(KINDS),
    )
    .requiredOption('--origin <url>', 'the only scheme, host and port that it may be used with')
    .option('--header <name>', 'for the header kind (default: x-api-key)')
    .action(async (name: string, options: { kind: CredentialKind; origin: string; header?: string }) => {
      const secret = await readSecret(options.kind === 's3' ? 'KEY_ID:SECRET[:SESSION_TOKEN]' : 'Secret');
      const added = await context.api.call('addCredential', { name, ...options, secret });
      output.result(added, () => [`Added the ${added.kind} credential ${name}, for ${added.origin} only.`]);
    });

  define(credential, 'list', 'list the credentials, with their last use', 'credential list').action(
    async () => {
      const list = await context.api.call('listCredentials', {});
      const headings = ['NAME', 'KIND', 'ORIGIN', 'LAST USED', 'ROTATED', 'REVOKED'];
      output.result(list, () =>
        table(
          headings,
          list.map(cellsOf),
          'There are no credentials. "weir credential add --help" shows how to add one.',
        ),
      );
    },
  );

  takingASecret(define(credential, 'rotate <name>', 'replace a secret', 'credential rotate openai < key.txt'))
    .option('--origin <url>', 'bind it to this origin instead')
    .action(async (name: string, { origin }: { origin?: string }) => {
      const secret = await readSecret('New secret');
      const rotated = await context.api.call('rotateCredential', { name, origin, secret });
      output.result(rotated, () => [`Replaced the secret of ${name}, for ${rotated.origin} only.`]);
    });

  define(credential, 'revoke <name>', 'destroy a secret at once', 'credential revoke openai').action(
    async (name: string) => {
      await context.confirm(`Destroy the secret of ${name}? Sinks that use it will wait.`);
      const revoked = await context.api.call('revokeCredential', { name });
      output.result(revoked, () => [`Revoked ${name}. The secret itself works until its issuer revokes it.`]);
    },
  );

  const vault = define(program, 'vault', "manage the vault's master key", 'vault rewrap');
  define(vault, 'rewrap', 'move every credential to a new master key', 'vault rewrap').action(async () => {
    const report = await context.api.call('rewrapVault', {});
    const { keyVersion, rewrapped, failed } = report;
    context.failIf(failed.length > 0);
    output.result(report, () => [
      `Credentials moved to vault key ${keyVersion}: ${rewrapped}.`,
      ...failed.map(({ workspace, reason }) => `In workspace ${workspace}: ${reason}`),
      ...(failed.length === 0 ? [nextStep(report)] : []),
    ]);
  });
}

/** Commander's own refusal of `--secret=…` would print it. */
function takingASecret(command: Command): Command {
  return command.addOption(new Option('--secret [text]').hideHelp()).on('option:secret', () => {
    throw wrongUsage('Other users and the shell history can see an argument. Pipe the secret in instead.');
  });
}

function nextStep({ isNewKey, spareKeys }: ReplyOf<'rewrapVault'>): string {
  if (isNewKey)
    return 'vault.key holds a new key. Back it up: older copies no longer open these credentials.';
  return spareKeys.length > 0
    ? 'If this is the new key, and first in WEIR_VAULT_KEY on every vault, the others can go.'
    : 'The key itself is unchanged. To change it, set WEIR_VAULT_KEY to OLD,NEW, then to NEW,OLD, and run this again.';
}

function cellsOf({ name, kind, origin, lastUsedAt, rotatedAt, revokedAt }: CredentialInfo): string[] {
  return [name, kind, origin, moment(lastUsedAt, 'never'), moment(rotatedAt, 'never'), moment(revokedAt)];
}
