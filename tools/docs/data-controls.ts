import { type ControlInfo, describeControls } from '@weir/shared/contracts/api';

export const PAGE = 'docs/reference/data-controls.md';

const code = (text: string): string => `\`${text}\``;
const line = (...cells: string[]): string => `| ${cells.join(' | ')} |`;

function classLine(control: ControlInfo): string {
  const storage = control.storage === null ? "the customer's storage" : code(control.storage);
  const { ownership, retention, deletion } = control;
  return line(code(control.class), storage, code(ownership), retention, deletion, code(control.export));
}

function tablesLine(control: ControlInfo): string {
  const tables = control.tables.map(({ name, derived }) => code(name) + (derived ? ' (derived)' : ''));
  return line(code(control.class), tables.join(', '));
}

export function dataControlsPage(): string {
  const controls = describeControls();
  const stored = controls.filter(({ tables }) => tables.length > 0);
  return `<!-- Generated from libs/shared/src/contracts/controls/registry.ts by "npm run docs". Edit that file. -->
# Data controls

Everything that Weir keeps belongs to one of these classes. Retention and erasure work from the same registry as this
page, \`weir controls\` and \`GET /v1/controls\`. A test fails when a migrated database has a table that no class claims.
[Retention](retention.md) has the limits, and [erasure](erasure.md) has what it reaches and what it cannot.

| class | storage | owner | kept | deleted | export |
|---|---|---|---|---|---|
${controls.map(classLine).join('\n')}

| value | meaning |
|---|---|
| \`workspace_scoped\` | one workspace's, behind forced row-level security |
| \`global_immutable_content\` | addressed by digest and shared. It is never listed, and publishing it does not reveal whether it was there |
| \`customer_storage\` | in storage that the customer owns |
| \`never_secret\` | its metadata can be listed, and its secret never leaves |
| \`not_exported\` | no sink receives it |
| \`trajectory_jsonl\` | delivered through the gate, as rows and by \`weir run export\` |
| \`sink_stream\` | delivered through the gate to each sink |

## Tables

[\`weir replay\`](audit.md#replay) can rebuild the derived ones from the events.

| class | tables |
|---|---|
${stored.map(tablesLine).join('\n')}
`;
}
