import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname } from 'node:path';
import type { PrivacyClass, Subject } from '@weir/shared/contracts/privacy';
import { Resolver, type Rules, type Sighting, Sightings } from './index';

const NOBODY = 65534;

export function rulesOf(
  directories: Record<string, PrivacyClass> = {},
  fallback: PrivacyClass = 'full',
): Rules {
  return {
    default: fallback,
    directories: new Map(Object.entries(directories)),
    sources: new Map(),
    sessions: new Map(),
  };
}

/** A real tree, and a policy service in small: sightings go through JSON between questions. */
export class Scratch {
  readonly root = fs.realpathSync(fs.mkdtempSync(`${tmpdir()}/weir-resolver-`));
  readonly saved = new Map<string, Sighting>();
  readonly rules = { ...rulesOf(), directories: new Map<string, PrivacyClass>() };
  within?: string[];

  at(path: string): string {
    return `${this.root}/${path}`;
  }

  mkdir(...paths: string[]): void {
    for (const path of paths) fs.mkdirSync(this.at(path), { recursive: true });
  }

  mark(directory: string, content: string | Buffer = ''): void {
    this.mkdir(directory);
    fs.writeFileSync(this.at(`${directory}/.hypignore`), content);
  }

  /** A target that starts with a dot stays relative. */
  link(path: string, target: string): void {
    this.mkdir(dirname(path));
    this.remove(path);
    fs.symlinkSync(target.startsWith('.') ? target : this.at(target), this.at(path));
  }

  move(from: string, to: string): void {
    fs.renameSync(this.at(from), this.at(to));
  }

  remove(path: string): void {
    const isLink = fs.lstatSync(this.at(path), { throwIfNoEntry: false })?.isSymbolicLink();
    if (isLink) fs.unlinkSync(this.at(path));
    else fs.rmSync(this.at(path), { recursive: true, force: true });
  }

  git(directory: string, ...words: string[]): void {
    const settings = ['user.name=Ada', 'user.email=ada@example.com', 'protocol.file.allow=always'];
    execFileSync('git', [...settings.flatMap((setting) => ['-c', setting]), ...words], {
      cwd: this.at(directory),
      env: { PATH: process.env.PATH, HOME: this.root, GIT_CONFIG_NOSYSTEM: '1' },
      stdio: 'pipe',
    });
  }

  repository(directory: string): void {
    this.mkdir(directory);
    this.git(directory, 'init');
    this.git(directory, 'commit', '--allow-empty', '-m', 'Start');
  }

  worktree(checkout: string, directory: string): void {
    this.git(checkout, 'worktree', 'add', '--detach', this.at(directory));
  }

  rule(directory: string, name: PrivacyClass): void {
    this.rules.directories.set(this.at(directory), name);
    // A resolver sights the directories of its rules.
    this.ask(() => undefined);
  }

  ask<T>(question: (resolver: Resolver) => T): T {
    const sightings = new Sightings(this.saved);
    const machine = {
      userHome: this.at('home'),
      weirHome: this.at('weir'),
      transcriptRoots: [this.at('claude'), this.at('codex')],
      sightings,
    };
    const answer = question(
      new Resolver(
        this.rules,
        machine,
        this.within?.map((path) => this.at(path)),
      ),
    );
    for (const [path, sighting] of sightings.takeChanges()) {
      if (sighting) this.saved.set(path, JSON.parse(JSON.stringify(sighting)) as Sighting);
      else this.saved.delete(path);
    }
    return answer;
  }

  verdict(path: string, kind = 'cwd') {
    return this.ask((resolver) => resolver.verdicts([`${kind}:${this.at(path)}` as Subject])[0]);
  }

  classOf(path: string, kind = 'cwd') {
    return this.verdict(path, kind).class;
  }

  /** Runs with a path closed to us. Root may read anything, so it steps down meanwhile. */
  whileClosed(path: string, run: () => void): void {
    const isRoot = process.geteuid?.() === 0;
    fs.chmodSync(this.root, 0o755);
    fs.chmodSync(this.at(path), 0);
    if (isRoot) process.seteuid?.(NOBODY);
    try {
      run();
    } finally {
      if (isRoot) process.seteuid?.(0);
      fs.chmodSync(this.at(path), 0o755);
    }
  }

  dispose(): void {
    fs.rmSync(this.root, { recursive: true });
  }
}
