import js from '@eslint/js';
import nx from '@nx/eslint-plugin';
import { defineConfig, globalIgnores } from 'eslint/config';
import reactHooks from 'eslint-plugin-react-hooks';
import globals from 'globals';
import { createProjectGraphAsync } from 'nx/src/devkit-exports.js';
import typescript from 'typescript-eslint';

// Without a cached project graph the boundary rule passes everything, so make one first.
process.env.NX_DAEMON = 'false';
process.env.NX_ISOLATE_PLUGINS = 'false';
await createProjectGraphAsync({ exitOnError: false });

const SERVER = ['libs/**/*.ts', 'services/**/*.ts'];
const PRODUCT = ['apps/**/*.{ts,tsx}', ...SERVER];
const TESTS = ['**/*.spec.ts', '**/*.fixture.ts', '**/*.contract.ts', 'test/**/*.ts'];

const KAFKAJS = {
  regex: '^kafkajs($|/)',
  message: 'kafkajs stays behind its adapter. Use @weir/shared/platform/kafka.',
};
const WAYS_ROUND_THE_GATE = {
  regex: [
    '^@weir/shared/(store/.*|platform/(database|events|kafka|pglite|row-log|sealing))$',
    '^(pg|typeorm)($|/)',
    '(^|/)gate($|/)',
  ].join('|'),
  message: 'A sink is handed bytes. It may not reach the gate, the log or the store.',
};

const USE_EGRESS = 'Every outbound request goes through safeEgressFetch, in @weir/shared/platform/egress.';
const HTTP_CLIENTS = {
  regex: '^((node:)?(_http_\\w+|http|https|http2|dgram|dns)|undici)($|/)',
  allowTypeImports: true,
  allowImportNames: ['STATUS_CODES'],
  message: USE_EGRESS,
};
const SOCKETS = {
  regex: '^(node:)?(net|tls)$',
  allowTypeImports: true,
  allowImportNames: ['isIP'],
  message: USE_EGRESS,
};
const NETWORK_GLOBALS = {
  globals: ['fetch', 'WebSocket', 'EventSource'].map((name) => ({ name, message: USE_EGRESS })),
  checkGlobalObject: true,
  globalObjects: ['global'],
};

function forbidImports(...patterns) {
  return {
    'no-restricted-imports': ['error', { patterns }],
    // The rule above sees neither `import()` nor the functions that load a module.
    'no-restricted-syntax': [
      'error',
      ...patterns.map(({ regex, message }) => {
        const name = `/${regex.replaceAll('/', '\\x2f')}/`;
        const loader = `:matches([callee.property.name='getBuiltinModule'], [callee.callee.name='createRequire'])`;
        return {
          selector: `ImportExpression[source.value=${name}], CallExpression${loader}[arguments.0.value=${name}]`,
          message,
        };
      }),
    ],
  };
}

function moduleBoundaries(allow) {
  const options = {
    allow,
    // The modules of libs/shared are separate entry points: they name each other, and some load lazily.
    allowCircularSelfDependency: true,
    checkDynamicDependenciesExceptions: ['@weir/.*'],
    depConstraints: [
      {
        sourceTag: 'type:app',
        onlyDependOnLibsWithTags: ['type:server', 'type:service', 'type:shared', 'type:agents'],
      },
      { sourceTag: 'type:server', onlyDependOnLibsWithTags: ['type:service', 'type:shared', 'type:agents'] },
      { sourceTag: 'type:page', onlyDependOnLibsWithTags: ['type:shared', 'type:agents'] },
      { sourceTag: 'type:service', onlyDependOnLibsWithTags: ['type:shared', 'type:agents'] },
      { sourceTag: 'type:shared', onlyDependOnLibsWithTags: ['type:agents'] },
      { sourceTag: 'type:agents', onlyDependOnLibsWithTags: [] },
    ],
  };
  return { '@nx/enforce-module-boundaries': ['error', options] };
}

export default defineConfig(
  globalIgnores(['dist', '.cache', '.cluster', '.nx', 'coverage']),
  js.configs.recommended,
  { languageOptions: { globals: globals.node }, rules: { eqeqeq: ['error', 'smart'] } },
  {
    files: ['**/*.{ts,tsx}'],
    ignores: TESTS,
    // `consistent-type-imports` stays off: its fix erases the types that NestJS injects by.
    extends: [typescript.configs.recommendedTypeChecked],
    // Quicker than `projectService`, which brings its program up to date for each file.
    languageOptions: { parserOptions: { project: 'tsconfig.json', tsconfigRootDir: import.meta.dirname } },
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      // `async` with no `await` is how a function turns a throw into a rejection.
      '@typescript-eslint/require-await': 'off',
      '@typescript-eslint/return-await': ['error', 'error-handling-correctness-only'],
    },
  },
  { files: TESTS, extends: [typescript.configs.recommended] },
  {
    files: ['**/*.{ts,tsx}'],
    rules: {
      '@typescript-eslint/no-unused-vars': ['error', { argsIgnorePattern: '^_', ignoreRestSiblings: true }],
    },
  },
  {
    files: ['apps/console/**/*.{ts,tsx}'],
    ignores: TESTS,
    extends: [reactHooks.configs.flat.recommended],
    languageOptions: { globals: globals.browser, parserOptions: { project: 'apps/console/tsconfig.json' } },
    // It warns of what React's compiler would skip, and the console is not built with that.
    rules: { 'react-hooks/incompatible-library': 'off' },
  },
  { files: PRODUCT, plugins: { '@nx': nx }, rules: moduleBoundaries([]) },
  {
    files: PRODUCT.flatMap((product) => TESTS.map((tests) => [product, tests])),
    rules: moduleBoundaries([
      '/tools/cluster',
      '/test/support$',
      '/libs/shared/src/.*\\.(fixture|contract)$',
    ]),
  },
  { files: SERVER, ignores: TESTS, rules: { 'no-restricted-globals': ['error', NETWORK_GLOBALS] } },
  // The client runs in its user's program, not in Weir.
  { files: ['libs/client/**/*.ts'], rules: { 'no-restricted-globals': 'off' } },
  // Of the lists below, the last that covers a file is the one that holds.
  { files: PRODUCT, ignores: TESTS, rules: forbidImports(KAFKAJS) },
  { files: SERVER, ignores: TESTS, rules: forbidImports(KAFKAJS, HTTP_CLIENTS, SOCKETS) },
  { files: ['libs/shared/src/platform/egress/**/*.ts'], ignores: TESTS, rules: forbidImports(KAFKAJS) },
  // WEIR_VAULT_URL is the operator's own, and the vault's request goes through egress.
  { files: ['libs/shared/src/platform/vault/remote-call.ts'], rules: forbidImports(KAFKAJS, SOCKETS) },
  // The brokers are the operator's own, so a socket to them is not egress.
  { files: ['libs/shared/src/platform/kafka/**/*.ts'], ignores: TESTS, rules: forbidImports(HTTP_CLIENTS) },
  {
    files: ['services/exporter/src/sinks/*/**/*.ts'],
    ignores: TESTS,
    rules: forbidImports(KAFKAJS, HTTP_CLIENTS, SOCKETS, WAYS_ROUND_THE_GATE),
  },
);
