import { CLIENTS } from '@weir/agents/clients';

const under = (parent: string, names: string): string[] =>
  names
    .trim()
    .split(/ +/)
    .map((name) => `${parent}/${name}`);

const CACHES =
  'pip pipenv pypoetry uv pdm pre-commit virtualenv yarn pnpm node node-gyp deno typescript ms-playwright puppeteer ' +
  'cypress electron go-build golangci-lint gopls composer coursier bazelisk zig mise homebrew cocoapods ' +
  'org.swift.swiftpm ' +
  CLIENTS.flatMap(({ downloads }) => downloads.cache).join(' ');
const INSTALLS =
  'pnpm uv pipx virtualenvs gem mise fnm coursier ' +
  CLIENTS.flatMap(({ downloads }) => downloads.data).join(' ');

/**
 * Package caches and toolchains, relative to a home. They hold only downloads. Their parents (`.cache`, `.local/share`,
 * `AppData`) are not listed, because programs also keep documents there.
 */
export const TOOLCHAINS: readonly string[] = [
  ...'.npm .npm-global .nvm .fnm .volta .yarn .pnpm-store .bun .deno .node-gyp .nodenv'.split(' '),
  ...'.pyenv .virtualenvs .conda .rye .pixi miniconda3 anaconda3 miniforge3 mambaforge'.split(' '),
  ...'.cargo .rustup go/pkg go/bin .goenv .m2 .gradle .ivy2 .sbt .sdkman .jdks .konan'.split(' '),
  ...'.gem .rbenv .rvm .bundle .cocoapods .nuget .dotnet .composer .pub-cache .hex .mix'.split(' '),
  ...'.cabal .stack .ghcup .opam .elan .conan .conan2 .platformio .asdf .nix-profile .linuxbrew'.split(' '),
  ...under('.julia', 'packages artifacts juliaup'),
  ...['.agents/skills', '.vscode/extensions', '.vscode-server/extensions', '.cursor/extensions'],
  ...['Android/Sdk', 'scoop/apps', 'scoop/shims'],
  ...under('.local', 'bin lib lib64 include pipx'),
  ...under('.local/share', INSTALLS),
  ...under('.cache', CACHES),
  ...under('Library', 'Python pnpm Android/sdk Java Developer/Toolchains'),
  ...under('Library/Caches', CACHES),
  ...under('AppData/Local', `${CACHES} npm-cache NuGet Programs Pub/Cache Android/Sdk`),
  ...under('AppData/Roaming', 'npm npm-cache nvm Python uv'),
];
