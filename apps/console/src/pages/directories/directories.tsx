import './directories.css';
import { type ReactNode, useDeferredValue, useMemo, useState } from 'react';
import { useSearchParams } from 'react-router';
import type { DirectoryInfo } from '@weir/shared/contracts/api';
import { directoryTree } from '@weir/shared/contracts/directory-tree';
import { useApi } from '../../api';
import { Empty, Field, Loaded, Page } from '../../ui';
import { Details } from './details';
import { NextExport } from './next-export';
import { Tree } from './tree';
import { type Directory, filtered, pathTo } from './tree-lines';

export function Directories(): ReactNode {
  const query = useApi('listDirectories', {});
  const linked = useSearchParams()[0].get('dir') ?? undefined;
  return (
    <Page
      title="Directories"
      description="Everywhere your agents have worked. A rule covers a directory and all beneath it."
    >
      <Loaded query={query}>
        {(reply) =>
          reply.directories.length > 0 ? (
            <>
              {/* After the tree has come, which its preview would otherwise hold up. */}
              <NextExport directories={reply.directories} />
              <Picker key={linked} directories={reply.directories} linked={linked} />
            </>
          ) : (
            <Empty title="No directories yet">
              They appear as rows are recorded. To mark one beforehand, run{' '}
              <code>weir policy set DIR local-only</code>.
            </Empty>
          )
        }
      </Loaded>
    </Page>
  );
}

function Picker({
  directories,
  linked,
}: {
  directories: DirectoryInfo[];
  linked: string | undefined;
}): ReactNode {
  const [typed, setTyped] = useState('');
  const [chosen, choose] = useState<Directory | undefined>(linked);
  const filter = useDeferredValue(typed.trim());
  const all = useMemo(() => directoryTree(directories), [directories]);
  const roots = useMemo(() => filtered(all, filter), [all, filter]);
  const directory = (pathTo(roots, chosen).at(-1) ?? roots[0])?.directory;
  // Not from the filtered tree: a rule also covers what the filter hides.
  const selected = pathTo(all, directory).at(-1);
  return (
    <div className="picker">
      <div className="stack">
        <Field
          label="Filter by path"
          type="search"
          value={typed}
          onChange={(event) => setTyped(event.target.value)}
        />
        {selected ? (
          <Tree
            key={filter}
            roots={roots}
            startsOpen={filter !== ''}
            selected={selected.directory}
            onSelect={choose}
          />
        ) : (
          <Empty title="No directory matches" />
        )}
      </div>
      {selected && <Details node={selected} />}
    </div>
  );
}
