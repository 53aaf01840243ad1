import { useVirtualizer } from '@tanstack/react-virtual';
import { type KeyboardEvent, type ReactNode, useEffect, useId, useMemo, useRef, useState } from 'react';
import { ClassBadge, formatNumber, Text, visible } from '../../ui';
import {
  type Directory,
  levelsThatFit,
  type DirectoryLine,
  directoryLines,
  type Node,
  pathTo,
} from './tree-lines';

const LINE_PX = 32;
const FIRST_LINES = 60;
const PAGE_LINES = 12;

interface TreeProps {
  roots: Node[];
  startsOpen: boolean;
  selected: Directory;
  onSelect: (directory: Directory) => void;
}

/** Only the lines in view are rendered. The focus stays on the tree, and the selection follows the arrow keys. */
export function Tree({ roots, startsOpen, selected, onSelect }: TreeProps): ReactNode {
  const id = useId();
  const scroller = useRef<HTMLDivElement>(null);
  const [openLevels] = useState(() => (startsOpen ? Infinity : levelsThatFit(roots, FIRST_LINES)));
  const [toggled, setToggled] = useState(
    () =>
      new Map(
        pathTo(roots, selected)
          .slice(0, -1)
          .map(({ directory }) => [directory, true]),
      ),
  );
  const lines = useMemo(
    () => directoryLines(roots, ({ directory }, level) => toggled.get(directory) ?? level <= openLevels),
    [roots, toggled, openLevels],
  );
  const current = lines.findIndex(({ node }) => node.directory === selected);
  const list = useVirtualizer({
    count: lines.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => LINE_PX,
    overscan: PAGE_LINES,
    // The heading takes one line.
    scrollMargin: LINE_PX,
    scrollPaddingStart: LINE_PX,
  });
  useEffect(() => {
    if (current >= 0) list.scrollToIndex(current);
  }, [list, current]);

  const toggle = ({ node, isOpen }: DirectoryLine): void =>
    setToggled(new Map(toggled).set(node.directory, !isOpen));
  const moveTo = (at: number): void =>
    onSelect(lines[Math.max(0, Math.min(at, lines.length - 1))]!.node.directory);
  const onKeyDown = (event: KeyboardEvent): void => {
    const line = lines[current];
    const keys: Record<string, () => unknown> = {
      ArrowDown: () => moveTo(current + 1),
      ArrowUp: () => moveTo(current - 1),
      PageDown: () => moveTo(current + PAGE_LINES),
      PageUp: () => moveTo(current - PAGE_LINES),
      Home: () => moveTo(0),
      End: () => moveTo(Infinity),
      ArrowRight: () => line?.isOpen !== undefined && (line.isOpen ? moveTo(current + 1) : toggle(line)),
      ArrowLeft: () => line && (line.isOpen ? toggle(line) : line.parent >= 0 && moveTo(line.parent)),
    };
    if (!keys[event.key] || event.altKey || event.metaKey) return;
    event.preventDefault();
    keys[event.key]!();
  };
  const inView = list.getVirtualItems();

  return (
    <div
      ref={scroller}
      className="tree"
      role="tree"
      aria-label="Directories"
      aria-activedescendant={inView.some(({ index }) => index === current) ? `${id}-${current}` : undefined}
      tabIndex={0}
      onKeyDown={onKeyDown}
    >
      <div className="tree-line tree-head" style={{ height: LINE_PX }} aria-hidden="true">
        <span>Directory</span>
        <span className="numeric">Rows</span>
        <span className="numeric optional">Withheld</span>
        <span>Class</span>
      </div>
      <div role="none" style={{ height: list.getTotalSize(), paddingTop: (inView[0]?.index ?? 0) * LINE_PX }}>
        {inView.map(({ index }) => (
          <TreeLine
            key={index}
            id={`${id}-${index}`}
            line={lines[index]!}
            isSelected={index === current}
            onSelect={() => moveTo(index)}
            onToggle={() => toggle(lines[index]!)}
          />
        ))}
      </div>
    </div>
  );
}

interface TreeLineProps {
  id: string;
  line: DirectoryLine;
  isSelected: boolean;
  onSelect: () => void;
  onToggle: () => void;
}

function TreeLine({ id, line, isSelected, onSelect, onToggle }: TreeLineProps): ReactNode {
  const { name, directory, rows, withheld, entry } = line.node;
  const privacy = entry?.class ?? null;
  const origin =
    entry?.rule && entry.rule === privacy
      ? 'rule'
      : entry?.because.find((cause) => cause.class === privacy)?.by;
  const hint = origin === 'rule' && !entry?.rule ? 'inherited' : origin;
  return (
    <div
      id={id}
      className="tree-line"
      style={{ height: LINE_PX }}
      role="treeitem"
      aria-level={line.level}
      aria-posinset={line.position}
      aria-setsize={line.siblings}
      aria-expanded={line.isOpen}
      aria-selected={isSelected}
      onClick={onSelect}
      onDoubleClick={onToggle}
    >
      <span
        className="tree-name"
        style={{ paddingLeft: `calc(${Math.min(line.level - 1, 8)} * var(--indent))` }}
        title={visible(directory ?? name)}
      >
        <span className="tree-twist" onClick={onToggle} onDoubleClick={(event) => event.stopPropagation()} />
        <Text>{name}</Text>
      </span>
      <span className="numeric">
        {formatNumber(rows)}
        <span className="visually-hidden"> rows,</span>
      </span>
      <span className={`numeric optional${withheld > 0 ? '' : ' muted'}`}>
        {formatNumber(withheld)}
        <span className="visually-hidden"> withheld,</span>
      </span>
      <span className="nowrap">
        {directory === null ? <span className="muted">varies</span> : <ClassBadge value={privacy} />}{' '}
        {hint !== 'default' && <small className="muted optional">{hint}</small>}
      </span>
    </div>
  );
}
