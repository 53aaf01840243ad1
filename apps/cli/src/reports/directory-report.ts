import type { DirectoryInfo, Preview, ReplyOf, SinkInfo } from '@weir/shared/contracts/api';
import { directoryKey, type DirectoryNode, directoryTree } from '@weir/shared/contracts/directory-tree';
import { counted, grouped, table } from '../terminal/text';

export type Node = DirectoryNode<DirectoryInfo>;

export interface TreeLine {
  node: Node;
  depth: number;
}

const RESCAN_HINT = 'Lines that were ignored stay unrecorded. "weir import --rescan" reads them again.';
const BACKFILL_HINT =
  'Rows that a sink has already withheld stay unsent. "weir sink backfill SINK" sends them.';
const NO_DIRECTORIES = 'No directory has been seen yet. "weir import" records your transcripts.';

/** What to do after a change of the rules, since that neither records nor sends anything by itself. */
export function hintsAfter({ loosened, liftedIgnore }: { loosened: boolean; liftedIgnore?: true }): string[] {
  return [...(liftedIgnore ? [RESCAN_HINT] : []), ...(loosened ? [BACKFILL_HINT] : [])];
}

/** Each node before its children, which are left out where `isOpen` says so. */
export function treeLines(nodes: Node[], isOpen: (node: Node) => boolean, depth = 0): TreeLine[] {
  return nodes.flatMap((node) => [
    { node, depth },
    ...(isOpen(node) ? treeLines(node.children, isOpen, depth + 1) : []),
  ]);
}

export function describeTree({ directories }: ReplyOf<'listDirectories'>): string[] {
  const cells = treeLines(directoryTree(directories), () => true).map(({ node, depth }) => [
    '  '.repeat(depth) + node.name,
    node.rows,
    node.withheld,
    describeClass(node),
    node.entry ? describeCause(node.entry) : '',
  ]);
  return table(['DIRECTORY', 'ROWS', 'WITHHELD', 'CLASS', 'SET BY'], cells, NO_DIRECTORIES);
}

/** Of the rows with no directory, a transcript's are local-only, and only the others take the default. */
export function describeClass({ directory, entry }: Node): string {
  if (directory === null) return 'varies';
  return entry?.class ?? 'no verdict';
}

/** What decides the class: of several causes, one that gives it. */
export function causeOf({
  because,
  class: name,
}: DirectoryInfo): DirectoryInfo['because'][number] | undefined {
  return because.find((cause) => cause.class === name) ?? because[0];
}

export function describeCause(entry: DirectoryInfo): string {
  if (entry.directory === null) return 'how they were recorded';
  const { by = 'default', at = '' } = causeOf(entry) ?? {};
  if (by === 'rule')
    return directoryKey(at) === directoryKey(entry.directory ?? '') ? 'its rule' : `the rule on ${at}`;
  if (by === 'unreadable') return `an unreadable marker in ${at}`;
  if (by === 'relative-path') return 'its relative path';
  return `the ${by} ${at}`.trimEnd();
}

export function describeForecast(
  { name, paused, awaitsConsent }: SinkInfo,
  { rows, withheld }: Preview,
): string {
  const state = awaitsConsent ? ' (awaits your yes)' : paused ? ' (paused)' : '';
  return `Sink ${name}${state} would send ${counted(rows, 'row')} and withhold ${grouped(withheld)}.`;
}

export function describeWithoutSink({ directories }: ReplyOf<'listDirectories'>): string {
  const sum = (count: 'rows' | 'withheld'): number =>
    directories.reduce((total, one) => total + one[count], 0);
  const withheld = sum('withheld');
  return `A first sink would send ${counted(sum('rows') - withheld, 'row')} and withhold ${grouped(withheld)}.`;
}
