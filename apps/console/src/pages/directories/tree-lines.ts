import type { DirectoryInfo } from '@weir/shared/contracts/api';
import type { DirectoryNode } from '@weir/shared/contracts/directory-tree';

export type Node = DirectoryNode<DirectoryInfo>;
export type Directory = Node['directory'];

/** A node as the tree shows it. */
export interface DirectoryLine {
  node: Node;
  level: number;
  /** The index of its parent's line, or -1. */
  parent: number;
  position: number;
  siblings: number;
  /** Undefined for a leaf. */
  isOpen: boolean | undefined;
}

export function directoryLines(
  roots: Node[],
  isOpen: (node: Node, level: number) => boolean,
): DirectoryLine[] {
  const lines: DirectoryLine[] = [];
  const add = (nodes: Node[], level: number, parent: number): void =>
    nodes.forEach((node, at) => {
      const open = node.children.length > 0 ? isOpen(node, level) : undefined;
      lines.push({ node, level, parent, position: at + 1, siblings: nodes.length, isOpen: open });
      if (open) add(node.children, level + 1, lines.length - 1);
    });
  add(roots, 1, -1);
  return lines;
}

/** How many levels can start open without giving more than `mostLines`. The roots always do. */
export function levelsThatFit(roots: Node[], mostLines: number): number {
  let levels = 0;
  let lines = roots.length;
  for (let nodes = roots; nodes.length > 0; levels++) {
    nodes = nodes.flatMap(({ children }) => children);
    if ((lines += nodes.length) > mostLines) break;
  }
  return Math.max(levels, 1);
}

/** The nodes whose path holds the text, and those that lead to them. */
export function filtered(nodes: Node[], text: string): Node[] {
  const wanted = text.toLowerCase();
  return nodes.flatMap((node) => {
    if ((node.directory ?? node.name).toLowerCase().includes(wanted)) return node;
    const children = filtered(node.children, text);
    return children.length > 0 ? { ...node, children } : [];
  });
}

/** From a root down to the directory, or empty. */
export function pathTo(nodes: Node[], directory: Directory | undefined): Node[] {
  for (const node of nodes) {
    if (node.directory === directory) return [node];
    const rest = pathTo(node.children, directory);
    if (rest.length > 0) return [node, ...rest];
  }
  return [];
}
