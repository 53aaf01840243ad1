import { existsSync, realpathSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { ruleDirectory } from '@weir/shared/contracts/paths';
import { PRIVACY_CLASSES } from '@weir/shared/contracts/privacy';
import fc from 'fast-check';
import { Resolver } from './resolver';
import { rulesOf, Scratch } from './scratch.fixture';

const SETTINGS = { seed: 20, numRuns: 150 };

const pathOf = (...names) =>
  fc.array(fc.constantFrom(...names), { minLength: 1, maxLength: 3 }).map((all) => all.join('/'));
const directory = pathOf('a', 'b', 'ab');
const anyClass = fc.constantFrom(...PRIVACY_CLASSES);
const world = fc.record({
  markers: fc.dictionary(directory, fc.constantFrom('ignore', 'local-only'), { maxKeys: 3 }),
  rules: fc.dictionary(directory, anyClass, { maxKeys: 4 }),
  fallback: anyClass,
});
const directories = fc.array(directory, { minLength: 1, maxLength: 8 });

const rank = (name) => PRIVACY_CLASSES.indexOf(name);
const covers = (above, path) => `${path}/`.startsWith(`${above}/`);

function nearest(classes, path) {
  const covering = Object.keys(classes).filter((above) => covers(above, path));
  return classes[covering.sort((one, other) => other.length - one.length)[0]];
}

function modelClass({ markers, rules, fallback }, path) {
  return PRIVACY_CLASSES[
    Math.max(rank(nearest(markers, path) ?? 'full'), rank(nearest(rules, path) ?? fallback))
  ];
}

function inTree({ markers, rules, fallback }, check) {
  const tree = new Scratch();
  try {
    for (const [path, word] of Object.entries(markers)) tree.mark(path, word);
    for (const [path, name] of Object.entries(rules)) tree.rule(path, name);
    tree.rules.default = fallback;
    check(tree);
  } finally {
    tree.dispose();
  }
}

it('agrees with a plain model however a cwd is written, and after directories are deleted', () => {
  const noise = fc.constantFrom('/', '//', '/./', '/x/../');
  const property = fc.property(world, directories, noise, directory, (state, cwds, separator, deleted) =>
    inTree(state, (tree) => {
      const expected = cwds.map((cwd) => modelClass(state, cwd));
      tree.mkdir(...cwds);
      expect(cwds.map((cwd) => tree.classOf(cwd.replaceAll('/', separator) + separator))).toEqual(expected);
      tree.remove(deleted);
      expect(cwds.map((cwd) => tree.classOf(`${cwd}/new`))).toEqual(expected);
    }),
  );
  fc.assert(property, SETTINGS);
});

it('is never looser through a link than at the real path, also once the link is gone', () => {
  const property = fc.property(world, directory, directory, directory, (state, parent, target, rest) =>
    inTree(state, (tree) => {
      tree.mkdir(`${target}/${rest}`);
      tree.link(`${parent}/link`, target);
      const cwd = `${parent}/link/${rest}`;
      const real = realpathSync(tree.at(cwd)).slice(tree.root.length + 1);
      const found = tree.classOf(cwd);
      expect(rank(found)).toBeGreaterThanOrEqual(rank(modelClass(state, real)));
      expect(rank(found)).toBeLessThanOrEqual(
        Math.max(rank(modelClass(state, real)), rank(modelClass(state, cwd))),
      );
      tree.remove(`${parent}/link`);
      expect(existsSync(tree.at(cwd))).toBe(false);
      expect(tree.classOf(cwd)).toBe(found);
    }),
  );
  fc.assert(property, SETTINGS);
});

it('gives a search the strictest class of all that is known beneath it', () => {
  const property = fc.property(world, directory, (state, searched) => {
    const open = { ...state, fallback: 'full' };
    inTree(open, (tree) => {
      for (const marked of Object.keys(open.markers)) tree.classOf(marked);
      const beneath = Object.keys({ ...open.markers, ...open.rules }).filter((path) =>
        covers(searched, path),
      );
      const expected = Math.max(...[searched, ...beneath].map((path) => rank(modelClass(open, path))));
      expect(rank(tree.classOf(searched, 'searched'))).toBe(expected);
    });
  });
  fc.assert(property, SETTINGS);
});

it('answers the same whatever the order of the subjects', () => {
  const subject = fc.tuple(fc.constantFrom('cwd', 'touched', 'searched'), pathOf('a', 'b', 'A', '*', 'weir'));
  const property = fc.property(world, fc.array(subject, { minLength: 2, maxLength: 8 }), (state, asked) =>
    inTree(state, (tree) => {
      const subjects = asked.map(([kind, path]) => `${kind}:${tree.at(path)}`);
      const classes = (all) => {
        tree.saved.clear();
        return tree.ask((resolver) => resolver.verdicts(all)).map((verdict) => verdict.class);
      };
      expect(classes([...subjects].reverse()).reverse()).toEqual(classes(subjects));
    }),
  );
  fc.assert(property, SETTINGS);
});

it('answers for touched paths that start alike as it does for each alone', () => {
  // Deep enough that the list of system paths has no more to say.
  const deep = (paths) => paths.map((path) => `p/q/r/${path}`);
  const place = deep(pathOf('a', 'b'));
  const state = fc.record({
    markers: fc.dictionary(place, fc.constantFrom('ignore', 'local-only'), { maxKeys: 2 }),
    rules: fc.dictionary(place, anyClass, { maxKeys: 3 }),
    fallback: anyClass,
  });
  const changes = fc.record({
    link: fc.tuple(place, place),
    removed: fc.oneof(place, fc.constant('p')),
    within: fc.array(place, { maxLength: 1 }),
  });
  const end = fc.constantFrom('file', 'a', 'b/file', 'A/b', '*', '{a,b}', '../b', 'x/../../a', 'link/b');
  const asked = fc.array(fc.tuple(place, end), { minLength: 60, maxLength: 60 });
  const property = fc.property(state, changes, asked, (world, { link, removed, within }, paths) =>
    inTree(world, (tree) => {
      tree.link(`${link[0]}/link`, link[1]);
      for (const seen of [...Object.keys(world.markers), `${link[0]}/link`]) tree.classOf(seen);
      tree.remove(removed);
      tree.within = within;
      const siblings = [`${link[0]}/link`, ...within.map((one) => dirname(one))].flatMap((start) =>
        ['file', 'a/file', 'b/file'].map((rest) => [start, rest]),
      );
      const subjects = [...paths, ...siblings].map(([start, rest]) => `touched:${tree.at(start)}/${rest}`);
      const [together, alone] = tree.ask((resolver) => [
        resolver.verdicts(subjects),
        subjects.map((subject) => resolver.verdict(subject)),
      ]);
      expect(together).toEqual(alone);
    }),
  );
  fc.assert(property, SETTINGS);
});

it("answers for a directory's many files as it does for each alone", () => {
  const folder = 'p/q/r/src';
  const names = ['a', 'b', 'c', 'd', 'e', 'f', 'g', 'h'];
  const name = fc.constantFrom(...names, 'C', 'F');
  const makers = {
    file: (tree, at) => writeFileSync(tree.at(at), ''),
    marked: (tree, at) => tree.mark(at, 'local-only'),
    link: (tree, at) => tree.link(at, 'secret'),
    ruled: (tree, at) => tree.rule(at, 'ignore'),
    formerLink: (tree, at) => {
      tree.link(at, 'secret');
      tree.classOf(at);
      tree.remove(at);
      writeFileSync(tree.at(at), '');
    },
  };
  const entries = fc.dictionary(name, fc.constantFrom(...Object.keys(makers)), { maxKeys: 5 });
  const start = fc.constantFrom(folder, 'p/q/r/alias');
  const property = fc.property(entries, start, fc.array(name, { maxLength: 1 }), (made, asked, within) =>
    inTree({ markers: { secret: 'ignore' }, rules: {}, fallback: 'full' }, (tree) => {
      tree.mkdir(folder);
      tree.link('p/q/r/alias', folder);
      for (const [one, kind] of Object.entries(made)) {
        if (!existsSync(tree.at(`${folder}/${one}`))) makers[kind](tree, `${folder}/${one}`);
      }
      tree.within = within.map((one) => `${folder}/${one}`);
      const subjects = [...names, '*', ...names].map((one) => `touched:${tree.at(asked)}/${one}`);
      const together = tree.ask((resolver) => resolver.verdicts(subjects));
      expect(together).toEqual(tree.ask((resolver) => subjects.map((one) => resolver.verdict(one))));
    }),
  );
  fc.assert(property, SETTINGS);
});

it('answers for paths in homes and in clients’ folders as it does for each alone', () => {
  const home = fc.constantFrom('/home/ada', '/var/home/ada', '/root', '/srv/a/b/c/ada');
  const folder = fc.constantFrom(
    ...[
      '',
      '/.claude',
      '/.claude/plugins',
      '/.config/claude',
      '/.codex',
      '/.codex/worktrees/a1',
      '/.local/share',
    ],
    ...['/Library/Caches', '/.config/Claude/local-agent-mode-sessions/org/account/one'],
  );
  const names = ['notes', 'skills', 'data', 'pip', 'uv', 'weir', 'outputs', 'a.config.toml', '.claude.json'];
  const ends = fc.shuffledSubarray([...names, ...names.map((name) => `${name}/file`)], { minLength: 12 });
  const property = fc.property(home, folder, ends, anyClass, (start, middle, rests, fallback) => {
    const resolver = new Resolver(rulesOf({ '/diary': 'ignore' }, fallback), undefined, ['/work']);
    const subjects = rests.map((rest) => `touched:${start}${middle}/${rest}`);

    expect(resolver.verdicts(subjects)).toEqual(subjects.map((one) => resolver.verdict(one)));
  });
  fc.assert(property, SETTINGS);
});

it('gives every alias of a path the verdict of the plain model, whichever alias each rule is written in', () => {
  const families = [
    ['C:/', '/mnt/c/', '\\\\wsl$\\Ubuntu\\mnt\\c\\'],
    ['/srv/', '\\\\wsl$\\Ubuntu\\srv\\', '//wsl.localhost/Ubuntu/srv/', '/System/Volumes/Data/srv/'],
    ['/var/', '/private/var/', '/System/Volumes/Data/private/var/'],
  ];
  const picks = fc.array(fc.nat(), { minLength: 6, maxLength: 6 });
  const kind = fc.constantFrom('cwd', 'touched', 'searched');
  const property = fc.property(
    world,
    fc.constantFrom(...families),
    picks,
    kind,
    directory,
    (state, starts, chosen, asked, path) => {
      const alias = (rest, at) => starts[chosen[at] % starts.length] + rest;
      const rules = Object.entries(state.rules).map(([rest, name], at) => [
        ruleDirectory(alias(rest, at)),
        name,
      ]);
      const resolver = new Resolver(rulesOf(Object.fromEntries(rules), state.fallback), undefined, [
        alias('a', 5),
      ]);
      const beneath =
        asked === 'searched' ? Object.keys(state.rules).filter((rule) => covers(path, rule)) : [];
      const expected = Math.max(
        ...[path, ...beneath].map((one) => rank(modelClass({ ...state, markers: {} }, one))),
      );
      for (const start of starts) {
        const { class: name, outside = false } = resolver.verdict(`${asked}:${start}${path}`);
        expect([rank(name), outside]).toEqual([expected, !covers('a', path)]);
      }
      expect(resolver.verdict(`${asked}:D:/${path}`).class).toBe(state.fallback);
      const deep = ['a', 'b', 'ab'].flatMap((name) =>
        ['x/y/z', 'a', 'b/x'].map((rest) => `touched:${alias(path, 4)}/${name}/${rest}`),
      );
      expect(resolver.verdicts(deep)).toEqual(deep.map((one) => resolver.verdict(one)));
    },
  );
  fc.assert(property, SETTINGS);
});

it('is never looser for a redacted name or a deleted worktree than for the directory itself', () => {
  const property = fc.property(world, directory, fc.nat(2), (state, path, spot) => {
    const rules = Object.entries(state.rules).map(([rest, name]) => [`/srv/shop/${rest}`, name]);
    const open = { '/home/ada/.codex/worktrees': 'full', ...Object.fromEntries(rules) };
    const resolver = new Resolver(rulesOf(open, state.fallback), undefined);
    const isPrivate = modelClass({ ...state, markers: {} }, path) !== 'full';
    const names = path.split('/');
    const redacted = names.with(spot % names.length, '[redacted:openai-key]').join('/');
    for (const kind of ['cwd', 'touched']) {
      if (isPrivate) expect(resolver.verdict(`${kind}:/srv/shop/${redacted}`).class).not.toBe('full');
      expect(resolver.verdict(`${kind}:/home/ada/.codex/worktrees/a1/shop/${path}`).class !== 'full').toBe(
        isPrivate,
      );
    }
  });
  fc.assert(property, SETTINGS);
});

it("tells apart touched paths that start alike, where a sink's scope parts them", () => {
  const start = '/home/ada/work/shop/src';
  const resolver = new Resolver(rulesOf(), undefined, [`${start}/open`]);
  const subjects = ['open/a', 'other/a', 'open/b'].map((rest) => `touched:${start}/${rest}`);
  expect(resolver.verdicts(subjects).map(({ outside }) => outside)).toEqual([undefined, true, undefined]);
});
