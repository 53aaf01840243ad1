import { type Command, InvalidArgumentError } from 'commander';
import { Problem } from '@weir/shared/contracts/problems';
import type { TenantOptions } from '../kubernetes/tenant';
import type { Context } from '../context';
import { define } from './define';

export function addWorkspaceManifestCommand(workspace: Command, context: Context): void {
  define(
    workspace,
    'manifest <name>',
    "print a Kubernetes Deployment and a KEDA ScaledObject for a workspace's own exporters",
    'workspace manifest acme > acme.yaml',
    'workspace manifest acme --image registry.example.com/weir:0.1.0 | kubectl apply -f -',
  )
    .option('--namespace <name>', 'where Weir runs (default: weir)', parseNamespace)
    .option('--image <image>', 'the image, unless an overlay sets it (default: weir)', parseImage)
    .action(async (name: string, placement: TenantOptions) => {
      const tenant = (await context.api.call('listWorkspaces', {})).find((known) => known.name === name);
      if (!tenant) {
        const message = `There is no workspace "${name}". "weir workspace list" shows them.`;
        throw new Problem(404, 'workspace-not-found', message);
      }
      const { quotedYaml, tenantResources } = await import('../kubernetes/tenant');
      const items = tenantResources(tenant, placement);
      const list = { apiVersion: 'v1', kind: 'List', items };
      context.output.result(list, () => quotedYaml(items).trimEnd().split('\n'));
    });
}

function parseNamespace(text: string): string {
  if (/^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$/.test(text)) return text;
  throw new InvalidArgumentError('A namespace is 1 to 63 lower-case letters, digits or inner "-".');
}

function parseImage(text: string): string {
  if (/^\w[\w.:/@-]*$/.test(text)) return text;
  throw new InvalidArgumentError('Name an image, such as registry.example.com/weir:0.1.0.');
}
