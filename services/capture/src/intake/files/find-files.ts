import { readdirSync, realpathSync, type Stats, statSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, sep } from 'node:path';
import { isBesideTranscripts, SIDE_FILE_LAYOUTS } from '@weir/agents/all-clients';
import { storageOf } from '@weir/agents/storage';
import type { FileNote, Rejection } from '@weir/shared/contracts/api';
import { codeOf, messageOf } from '@weir/shared/contracts/problems';
import { isTrial, TRIAL_FOLDERS, trialAround } from '../atif/harbor-layout';
import { isOneTrajectory } from '../atif/trajectory';
import type { Found, FoundFile, FoundTrial } from '../sources/found';
import { foundFile } from '../sources/open-file';
import { findSessions } from './side-files/find-sessions';
import { sourceOf } from './sources';

/** A `.meta.json` is a note on a sub-agent. */
const DOCUMENT_NAME = /(?<!\.meta)\.json$/i;
const TOOL_FOLDERS = new Set(['node_modules', '.git', '.venv', 'site-packages']);
/** The files of a trial that its episode is made from. */
const TRIAL_FILE =
  /^(attempts\/\d+\/)?([^/]+\.json|verifier\/reward\.(txt|json)|(steps\/[^/]+\/)?(user-)?agent\/.+\.json)$/;
const IN_TRIAL =
  "It was written in a trial's container, where no rule of this machine applies. The trial is imported as an episode.";

interface Whereabouts {
  trial?: FoundTrial;
  /** Beneath a folder of installed packages or the like, whose JSON files are not worth a look. */
  isAmongTools?: boolean;
}

/** What there is to import at or under `paths`, each thing once. */
export function findFiles(paths: string[], areNamed: boolean): Found {
  const finder = new Finder();
  for (const path of paths) finder.start(path, areNamed);
  return finder.found();
}

function documentsIn(folder: string, known: Set<string>): FoundFile[] {
  const finder = new Finder();
  finder.attempt(folder, false, () => {
    for (const name of readdirSync(folder).sort()) {
      const path = join(folder, name);
      if (DOCUMENT_NAME.test(name) && !known.has(path)) finder.visit(path, false, {});
    }
  });
  return finder.found().documents;
}

class Finder {
  private readonly files = new Map<string, FoundFile>();
  private readonly documents = new Map<string, FoundFile>();
  private readonly trials: FoundTrial[] = [];
  private readonly folders = new Set<string>();
  private readonly sessionFolders = new Set<string>();
  private readonly skipped: FileNote[] = [];
  private readonly rejected: Rejection[] = [];
  /** What lies beside a host program's transcripts is the user's own, so it counts only if the user names them. */
  private takesHostedFiles = false;

  found(): Found {
    const { files, documents, trials, skipped, rejected } = this;
    const transcripts = Array.from(files.values(), (file) => ({
      ...file,
      stamp: sourceOf(file.path).stampOf(file),
    }));
    const sessions = SIDE_FILE_LAYOUTS.flatMap((client) =>
      findSessions(client, transcripts, this.sessionFolders),
    );
    return {
      files: transcripts,
      documents: [...documents.values()],
      trials,
      sessions,
      skipped,
      rejected,
      documentsIn,
    };
  }

  start(path: string, isNamed: boolean): void {
    if (!isAbsolute(path)) return this.reject(path, 'The path must be absolute.');
    // A side file is read with its session, and so is the first one in a new folder.
    for (const { layout } of isNamed ? [] : SIDE_FILE_LAYOUTS) {
      const name = basename(path);
      const session = layout.folderAbove(name === layout.resultsFolder ? join(path, '*') : path);
      if (session !== undefined || layout.isSessionFolder(name))
        this.start(layout.transcriptOf(session ?? path), false);
      if (session !== undefined) return this.start(session, false);
    }
    this.attempt(path, isNamed, () => {
      const isFolder = statSync(path).isDirectory();
      this.takesHostedFiles = isNamed && isBesideTranscripts(path, isFolder);
      const isAmongTools = !isNamed && path.split(sep).some((name) => TOOL_FOLDERS.has(name));
      this.visit(trialAround(path) ?? path, isNamed, { isAmongTools });
    });
  }

  visit(path: string, isNamed: boolean, where: Whereabouts): void {
    this.attempt(path, isNamed, () => {
      const stats = statSync(path);
      if (!this.takesHostedFiles && isBesideTranscripts(path, stats.isDirectory())) return;
      if (stats.isDirectory()) this.walk(path, where);
      else if (stats.isFile()) this.take(path, stats, isNamed, where);
      else if (isNamed) this.reject(path, 'This is not a regular file. Save it to one first.');
    });
  }

  attempt(path: string, isNamed: boolean, look: () => void): void {
    try {
      look();
    } catch (error) {
      if (codeOf(error) !== 'ENOENT') this.reject(path, `The path cannot be read: ${messageOf(error)}.`);
      // Node cannot spell such a name, so the file only seems to be gone.
      else if (path.includes('\uFFFD')) this.reject(path, 'The name is not UTF-8 text. Rename it.');
      else if (isNamed) this.reject(path, 'There is no such file or folder.');
    }
  }

  private take(path: string, stats: Stats, isNamed: boolean, where: Whereabouts): void {
    const file = foundFile(path, stats, isNamed);
    const keep = (files: Map<string, FoundFile>): unknown =>
      files.get(path)?.isNamed || files.set(path, file);
    if (storageOf(path)) {
      if (where.trial && where.trial.folder !== dirname(path))
        this.skipped.push({ file: path, reason: IN_TRIAL });
      else keep(this.files);
    } else if (isNamed) {
      keep(isOneTrajectory(path) ? this.documents : this.files);
    } else if (isDocument(path, where)) {
      if (where.trial) where.trial.files.push(file);
      else keep(this.documents);
    }
  }

  private walk(folder: string, outer: Whereabouts): void {
    // Links are followed, so a folder can be met twice.
    const real = realpathSync.native(folder);
    if (this.folders.has(real)) return;
    this.folders.add(real);
    const entries = readdirSync(folder, { withFileTypes: true }).sort((one, other) =>
      one.name < other.name ? -1 : 1,
    );
    if (!outer.trial && holdsResults(folder)) {
      // They are side files, whatever they are called.
      this.sessionFolders.add(dirname(folder));
      return;
    }
    const names = new Set(entries.map(({ name }) => name));
    const isAmongTools = outer.isAmongTools || TOOL_FOLDERS.has(basename(folder));
    const startsTrial = !outer.trial && !isAmongTools && isTrial(folder, (name) => names.has(name));
    const where = { isAmongTools, trial: startsTrial ? { folder, files: [] } : outer.trial };
    if (startsTrial) this.trials.push(where.trial!);

    // A session's own file comes before the folder of its sub-agents.
    for (const { name } of entries.filter((one) => one.isFile())) {
      const path = join(folder, name);
      // While a client compresses a file both exist, and only the plain one is sure to be whole.
      const isShadowed = name.endsWith('.zst') && names.has(name.slice(0, -'.zst'.length));
      if (storageOf(path) ? !isShadowed : isDocument(path, where)) this.visit(path, false, where);
    }
    for (const entry of entries.filter((one) => one.isDirectory() || one.isSymbolicLink())) {
      const path = join(folder, entry.name);
      const isOwn = !startsTrial || TRIAL_FOLDERS.has(entry.name) || isDocument(path, where);
      // A link that was made in a container would lead somewhere else here.
      const isStray = outer.trial && entry.isSymbolicLink() && !isDocument(path, where);
      if (!isStray) this.visit(path, false, isOwn ? where : { isAmongTools });
    }
  }

  private reject(file: string, reason: string): void {
    this.rejected.push({ file, line: null, reason });
  }
}

function holdsResults(folder: string): boolean {
  return SIDE_FILE_LAYOUTS.some(
    ({ layout }) =>
      basename(folder) === layout.resultsFolder && layout.isSessionFolder(basename(dirname(folder))),
  );
}

function isDocument(path: string, { trial, isAmongTools }: Whereabouts): boolean {
  if (isAmongTools || path.endsWith('.meta.json')) return false;
  return trial
    ? TRIAL_FILE.test(relative(trial.folder, path).replaceAll(sep, '/'))
    : DOCUMENT_NAME.test(path);
}
