import { spawnSync } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { root } from '../run/paths';

const BOUNDARY = '@nx/enforce-module-boundaries';
const RESTRICTED = 'no-restricted-imports';
const GLOBAL = 'no-restricted-globals';
const SINK = 'services/exporter/src/sinks/dir';

// Together these form no cycle, which the rule would report in place of a boundary.
const CASES = [
  ['services/capture/src', "import '@weir/shared/platform/row-log';", undefined],
  ['services/capture/src', "import '@weir/policy';", BOUNDARY],
  ['services/capture/src', "void import('@weir/exporter');", BOUNDARY],
  ['services/capture/src', "import '../../policy/src';", BOUNDARY],
  ['services/capture/src', "import '@weir/server';", BOUNDARY],
  ['libs/shared/src/platform/row-log', "import '@weir/policy';", BOUNDARY],
  ['apps/cli/src', "import '@weir/policy';", undefined],
  ['libs/shared/src/platform/kafka', "import 'kafkajs';", undefined],
  ['libs/shared/src/platform/row-log', "import 'kafkajs';", RESTRICTED],
  ['services/exporter/src', "void import('kafkajs');", 'no-restricted-syntax'],
  [SINK, "import '@weir/shared/contracts/problems';", undefined],
  [SINK, "import '@weir/shared/platform/database';", RESTRICTED],
  [SINK, "import '@weir/shared/store/segments';", RESTRICTED],
  [SINK, "import '../../gate/read-rows-since';", RESTRICTED],
  [SINK, "void import('@weir/shared/platform/row-log');", 'no-restricted-syntax'],
  ...['undici', 'http', 'node:https', 'node:http2', 'node:net', 'tls', 'node:dgram', 'node:dns/promises'].map(
    (name) => ['services/policy/src', `export * as way from '${name}';`, RESTRICTED],
  ),
  ['libs/shared/src/platform/row-log', "import { request } from 'node:http'; void request;", RESTRICTED],
  ['libs/shared/src/platform/row-log', "import net from 'node:net'; void net;", RESTRICTED],
  ['libs/shared/src/platform/row-log', "void import('undici');", 'no-restricted-syntax'],
  ['libs/shared/src/platform/row-log', "process.getBuiltinModule('node:https');", 'no-restricted-syntax'],
  [SINK, "import { createRequire } from 'node:module'; createRequire('/')('net');", 'no-restricted-syntax'],
  [SINK, "export { connect } from 'node:tls';", RESTRICTED],
  [SINK, "void fetch('');", GLOBAL],
  ['services/policy/src', "void globalThis.fetch('');", GLOBAL],
  ['services/policy/src', "void global.fetch('');", GLOBAL],
  ['libs/shared/src/platform/row-log', 'void WebSocket;', GLOBAL],
  ['libs/shared/src/platform/egress', "void fetch('');", GLOBAL],
  ['libs/shared/src/platform/kafka', "export { get } from 'node:https';", RESTRICTED],
  ['libs/shared/src/platform/kafka', "export { connect } from 'node:tls';", undefined],
  ['libs/shared/src/platform/egress', "export * from 'undici'; export * from 'node:net';", undefined],
  [
    'libs/shared/src/platform/row-log',
    "import type { Server } from 'node:http'; export type Own = Server;",
    undefined,
  ],
  [
    'libs/shared/src/platform/row-log',
    "import { STATUS_CODES } from 'node:http'; void STATUS_CODES;",
    undefined,
  ],
  ['apps/cli/src', "void import('node:https');", undefined],
].map(([folder, code, rule], index) => ({ folder, code, rule, file: `${folder}/case-${index}.ts` }));

const PROJECTS = [
  'apps/cli',
  'apps/server',
  'libs/shared',
  'services/capture',
  'services/exporter',
  'services/policy',
];
const CONFIG = ['eslint.config.mjs', 'nx.json', 'package.json', 'tsconfig.base.json', 'tsconfig.json'];
const ENTRY_POINTS = [
  'apps/server/src',
  ...['platform/row-log', 'contracts/problems', 'platform/database', 'store/segments'].map(
    (name) => `libs/shared/src/${name}`,
  ),
  ...['capture', 'exporter', 'policy'].map((name) => `services/${name}/src`),
];

let workspace;
let report;

function write(file, text) {
  mkdirSync(dirname(join(workspace, file)), { recursive: true });
  writeFileSync(join(workspace, file), text);
}

// The real configuration in a workspace that has no cached project graph, like a fresh clone.
beforeAll(() => {
  workspace = realpathSync(mkdtempSync(join(tmpdir(), 'weir-lint-')));
  for (const file of [...CONFIG, ...PROJECTS.map((project) => `${project}/project.json`)]) {
    cpSync(join(root, file), join(workspace, file));
  }
  symlinkSync(join(root, 'node_modules'), join(workspace, 'node_modules'));
  for (const folder of ENTRY_POINTS) write(`${folder}/index.ts`, 'export {};');
  for (const { file, code } of CASES) write(file, code);

  const eslint = [join(root, 'node_modules/eslint/bin/eslint.js'), '--format=json', '.'];
  const env = { PATH: process.env.PATH, HOME: workspace };
  const { stdout, stderr } = spawnSync(process.execPath, eslint, { cwd: workspace, env, encoding: 'utf8' });
  if (!stdout.startsWith('[')) throw new Error(stdout + stderr);
  report = JSON.parse(stdout);
});

afterAll(() => rmSync(workspace, { recursive: true }));

const rulesBrokenBy = (file) =>
  report.find(({ filePath }) => filePath === join(workspace, file)).messages.map(({ ruleId }) => ruleId);

test.each(CASES.filter(({ rule }) => rule))('reports $code in $folder', ({ file, rule }) => {
  expect(rulesBrokenBy(file)).toEqual([rule]);
});

test.each(CASES.filter(({ rule }) => !rule))('allows $code in $folder', ({ file }) => {
  expect(rulesBrokenBy(file)).toEqual([]);
});

describe('the layout', () => {
  const [SHARED, CAPTURE, POLICY] = ['libs/shared/src', 'services/capture/src', 'services/policy/src'];
  const SELECT = "export const sql = 'SELECT FROM capture.segments';";
  // Each has files of its own, so that one run can judge them all.
  const LAYOUTS = [
    [
      'file-circle',
      'two files',
      { [`${POLICY}/a.ts`]: "import './b';", [`${POLICY}/b.ts`]: "import './a';" },
    ],
    [
      'file-circle',
      'imports of types',
      {
        [`${POLICY}/c.ts`]: "import type { D } from './d'; export type C = D[];",
        [`${POLICY}/d.ts`]: "import type { C } from './c'; export type D = { c: C };",
      },
    ],
    [
      'file-circle',
      'an alias, a lazy import and a page',
      {
        'apps/console/src/e.tsx': "void import('@weir/shared/contracts/e');",
        [`${SHARED}/contracts/e/index.ts`]: "export * from '../../../../../apps/console/src/e';",
      },
    ],
    [
      'folder-circle',
      'two folders, by their subfolders',
      {
        [`${POLICY}/f/one/from.ts`]: "import '../../g/one/to';",
        [`${POLICY}/g/one/to.ts`]: '',
        [`${POLICY}/g/two/from.ts`]: "import '../../f/two/to';",
        [`${POLICY}/f/two/to.ts`]: '',
      },
    ],
    [
      'folder-circle',
      'a folder and a file beside it',
      {
        [`${POLICY}/h/from.ts`]: "import '../i';",
        [`${POLICY}/i.ts`]: "import './h/to';",
        [`${POLICY}/h/to.ts`]: '',
      },
    ],
    [
      'layers',
      'an import upwards in the shared library',
      {
        [`${SHARED}/platform/j.ts`]: "import type { K } from '@weir/shared/tenancy/k'; export type J = K;",
        [`${SHARED}/tenancy/k/index.ts`]: 'export type K = 1;',
      },
    ],
    [
      'layers',
      'an import upwards in capture',
      {
        [`${CAPTURE}/read/l.ts`]: "import '../intake/m';",
        [`${CAPTURE}/intake/m.ts`]: '',
      },
    ],
    ['layers', 'a folder that has no layer', { [`${CAPTURE}/other/n.ts`]: '' }],
    ['segment-tables', 'a table that is named', { [`${CAPTURE}/store/o.ts`]: SELECT }],
    [
      'segment-tables',
      'a name that is put together',
      { [`${POLICY}/p.ts`]: 'void `FROM capture.${process.title}`;' },
    ],
    ['clients', 'a client that is named', { [`${POLICY}/v.ts`]: "void '.codex';" }],
    [undefined, 'a client that its own folder names', { 'libs/agents/src/codex/w.ts': "void '.codex';" }],
    [
      undefined,
      'an import downwards',
      {
        [`${CAPTURE}/lifecycle/q.ts`]: "import '../rows/r';",
        [`${CAPTURE}/rows/r.ts`]: '',
      },
    ],
    [undefined, "a test's import upwards", { [`${CAPTURE}/rows/s.spec.ts`]: "import '../lifecycle/q';" }],
    [undefined, 'a table that the store names', { [`${SHARED}/store/t.ts`]: SELECT }],
    [undefined, 'a table that a migration names', { [`${CAPTURE}/migrations/u.ts`]: SELECT }],
  ].map(([rule, name, files]) => ({ rule, name, files }));

  let run;

  beforeAll(() => {
    for (const { files } of LAYOUTS) for (const [file, code] of Object.entries(files)) write(file, code);
    run = spawnSync(process.execPath, [join(root, 'tools/lint/layout.mjs')], {
      cwd: workspace,
      encoding: 'utf8',
    });
  });

  function rulesBrokenIn(files) {
    const faults = run.stderr.split('\n').filter((line) => line.includes(Object.keys(files)[0]));
    return faults.map((line) => line.split(':')[0]);
  }

  test.each(LAYOUTS.filter(({ rule }) => rule))('reports $name as $rule', ({ rule, files }) => {
    expect(rulesBrokenIn(files)).toContain(rule);
    expect(run.status).toBe(1);
  });

  test.each(LAYOUTS.filter(({ rule }) => !rule))('allows $name', ({ files }) => {
    expect(rulesBrokenIn(files)).toEqual([]);
  });
});
