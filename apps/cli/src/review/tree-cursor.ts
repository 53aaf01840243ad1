import type { DirectoryInfo } from '@weir/shared/contracts/api';
import { directoryTree, everyNode } from '@weir/shared/contracts/directory-tree';
import { type Node, type TreeLine, treeLines } from '../reports/directory-report';

/** At first, whole levels are open for as long as they come to no more lines than this. */
const FIRST_LINES = 60;

/** A place in the tree, and what is folded. Both outlast a new listing. */
export class TreeCursor {
  lines: TreeLine[] = [];
  at = 0;
  search = '';
  private entries: DirectoryInfo[] | undefined;
  private roots: Node[] = [];
  private readonly folded = new Set<string | null>();
  private top = 0;

  get node(): Node | undefined {
    return this.lines[this.at]?.node;
  }

  show(entries: DirectoryInfo[]): void {
    if (entries === this.entries) return;
    this.roots = directoryTree(entries);
    if (!this.entries) this.foldDeepLevels();
    this.entries = entries;
    this.list();
  }

  isOpen(node: Node): boolean {
    return !this.search && !this.folded.has(node.directory);
  }

  move(by: number): void {
    this.at = Math.max(0, Math.min(this.at + by, this.lines.length - 1));
  }

  /** Opens a folded directory, and steps into an open one. */
  open(): void {
    if (!this.node?.children.length || this.search) return;
    if (this.isOpen(this.node)) this.move(1);
    else this.toggle();
  }

  /** Folds an open directory, and steps out of any other. */
  close(): void {
    if (this.node?.children.length && this.isOpen(this.node)) return this.toggle();
    const depth = this.lines[this.at]?.depth ?? 0;
    const parent = this.lines.findLastIndex((line, at) => at < this.at && line.depth < depth);
    if (parent >= 0) this.at = parent;
  }

  toggle(): void {
    if (!this.node || this.search) return;
    if (!this.folded.delete(this.node.directory)) this.folded.add(this.node.directory);
    this.list();
  }

  /** Lists the directories whose path holds `text`. With none, the tree is back, open down to the cursor. */
  find(text: string): void {
    const directory = this.node?.directory;
    const reveal = (node: Node): boolean => {
      const leadsThere = node.children.some(reveal);
      if (leadsThere) this.folded.delete(node.directory);
      return leadsThere || node.directory === directory;
    };
    if (!text) this.roots.some(reveal);
    this.search = text;
    this.list();
    if (text) this.at = 0;
  }

  /** The lines to show, scrolled no further than keeps the cursor among them. */
  window(height: number): TreeLine[] {
    const top = Math.min(this.top, this.at, this.lines.length - height);
    this.top = Math.max(top, this.at - height + 1, 0);
    return this.lines.slice(this.top, this.top + height);
  }

  private list(): void {
    const directory = this.node?.directory;
    this.lines = this.search ? this.matches() : treeLines(this.roots, (node) => this.isOpen(node));
    const same = this.lines.findIndex(({ node }) => node.directory === directory);
    this.move(same < 0 ? 0 : same - this.at);
  }

  private matches(): TreeLine[] {
    const plain = (text: string): string => text.normalize().toLowerCase();
    const wanted = plain(this.search);
    return everyNode(this.roots)
      .filter(({ directory }) => plain(directory ?? '').includes(wanted))
      .map((node) => ({ node, depth: 0 }));
  }

  private foldDeepLevels(): void {
    let level = this.roots.flatMap(({ children }) => children);
    let lines = this.roots.length + level.length;
    for (; level.length > 0; level = level.flatMap(({ children }) => children)) {
      lines += level.reduce((sum, { children }) => sum + children.length, 0);
      if (lines > FIRST_LINES) for (const { directory } of level) this.folded.add(directory);
    }
  }
}
