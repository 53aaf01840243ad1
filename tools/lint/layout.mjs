// Checks the product's imports as a whole, which ESLint cannot do a file at a time. Run it in the repository's root.
import { readFileSync } from 'node:fs';
import { cruise } from 'dependency-cruiser';

/** @typedef {import('dependency-cruiser').IModule} Module */

/** A folder may import only those that come before it. */
const LAYERS = {
  'libs/shared/src': ['contracts', 'platform', 'tenancy', 'store'],
  'services/capture/src': ['migrations', 'rows', 'store', 'read', 'runs', 'intake', 'lifecycle'],
};

/** With a name that is put together, which could be any of them. */
const SEGMENT_TABLE = /\bcapture\.((segments|sessions|message_lists|row_keys|removals|damage)\b|\$\{)/;
const MAY_NAME_SEGMENT_TABLES = [
  'libs/shared/src/store/',
  '/migrations/',
  // These lie below the store, and only list tables: for the data controls, a rewrap, and the sums of pages.
  'libs/shared/src/contracts/controls/registry.ts',
  'libs/shared/src/tenancy/keyring/sealed-columns.ts',
  'libs/shared/src/platform/pglite/engine.ts',
];

const CLIENT_NAME = /claude|codex|cowork/i;
const MAY_NAME_CLIENTS = [
  'libs/agents/src/',
  // What 0.1.0 stored for one client, and a program whose `-p` takes no password.
  'services/capture/src/lifecycle/upgrade/rereader.ts',
  'services/capture/src/rows/redaction/detectors/command-arguments.ts',
];

/** @type {() => Promise<import('dependency-cruiser').ICruiseResult>} */
async function readImports() {
  const layers = Object.entries(LAYERS).flatMap(([root, names]) =>
    names.map((name, at) => ({
      name: 'layers',
      from: { path: `^${root}/${name}/` },
      to: { path: `^${root}/`, pathNot: `^${root}/(${names.slice(0, at + 1).join('|')})/` },
    })),
  );
  const forbidden = [{ name: 'file-circle', from: {}, to: { circular: true } }, ...layers];
  const { output } = await cruise(['apps', 'libs', 'services'], {
    validate: true,
    ruleSet: { forbidden },
    tsConfig: { fileName: 'tsconfig.base.json' },
    includeOnly: '^(apps|libs|services)/',
    exclude: '\\.(spec|fixture|contract)\\.tsx?$',
    // Imports of types count too.
    tsPreCompilationDeps: true,
    skipAnalysisNotInRules: true,
  });
  if (typeof output === 'string') throw new Error(output);
  return output;
}

/**
 * Circles among the folders and files that lie side by side, where a folder stands for all that is under it.
 * dependency-cruiser's own rule for folders misses a circle that passes through two different subfolders.
 * @type {(modules: Module[]) => string[]}
 */
function folderCircles(modules) {
  /** @type {Map<string, Map<string, string>>} For each sibling, one import of each sibling that it needs. */
  const needs = new Map();
  for (const { source, dependencies } of modules) {
    for (const { resolved } of dependencies) {
      const depth = source.split('/').findIndex((name, at) => name !== resolved.split('/')[at]) + 1;
      const [from = '', to = ''] = [source, resolved].map((path) => path.split('/', depth).join('/'));
      if (depth > 0) needs.set(from, (needs.get(from) ?? new Map()).set(to, `${source} → ${resolved}`));
    }
  }
  const files = new Set(modules.map(({ source }) => source));
  const done = new Set();
  /** @type {(node: string, trail: string[]) => string[]} */
  const visit = (node, trail) => {
    if (trail.includes(node)) {
      const circle = trail.slice(trail.indexOf(node));
      const imports = circle.map((from, at) => needs.get(from)?.get(circle[at + 1] ?? node));
      return circle.every((one) => files.has(one)) ? [] : [`folder-circle: ${imports.join(', ')}`];
    }
    if (done.has(node)) return [];
    done.add(node);
    return [...(needs.get(node)?.keys() ?? [])].flatMap((next) => visit(next, [...trail, node]));
  };
  return [...needs.keys()].flatMap((node) => visit(node, []));
}

/** @type {(modules: Module[], name: RegExp, allowed: string[]) => string[]} */
function namedElsewhere(modules, name, allowed) {
  return modules
    .filter(({ source }) => !allowed.some((place) => source.includes(place)))
    .flatMap(({ source }) => {
      const [found] = name.exec(readFileSync(source, 'utf8')) ?? [];
      return found ? `${source} names ${found}.` : [];
    });
}

/** @type {(modules: Module[]) => string[]} */
function foldersWithoutLayer(modules) {
  return Object.entries(LAYERS).flatMap(([root, names]) => {
    const unlisted = new RegExp(`^${root}/(?!(${names.join('|')})/)[^/]+/`);
    return modules.flatMap(({ source }) =>
      unlisted.test(source) ? `layers: ${source} is in no layer.` : [],
    );
  });
}

const { modules, summary } = await readImports();
const faults = [
  ...summary.violations.map(
    ({ rule, from, to, cycle }) =>
      `${rule.name}: ${[from, ...(cycle?.map(({ name }) => name) ?? [to])].join(' → ')}`,
  ),
  ...foldersWithoutLayer(modules),
  ...folderCircles(modules),
  ...namedElsewhere(modules, SEGMENT_TABLE, MAY_NAME_SEGMENT_TABLES).map(
    (fault) => `segment-tables: ${fault} Add a function to libs/shared/src/store.`,
  ),
  ...namedElsewhere(modules, CLIENT_NAME, MAY_NAME_CLIENTS).map(
    (fault) => `clients: ${fault} Put what it needs in the client's descriptor.`,
  ),
];
for (const fault of faults) console.error(fault);
if (faults.length > 0) process.exitCode = 1;
