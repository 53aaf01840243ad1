import './recorded.css';
import { type ReactNode, useState } from 'react';

interface FoldProps {
  summary: ReactNode;
  /** Called only while it is open, so that what is folded costs nothing. */
  children: () => ReactNode;
}

export function Fold({ summary, children }: FoldProps): ReactNode {
  const [isOpen, setOpen] = useState(false);
  return (
    <details className="fold" open={isOpen} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>{summary}</summary>
      {isOpen && <div className="stack">{children()}</div>}
    </details>
  );
}
