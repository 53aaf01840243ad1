import { basename, dirname, join, relative, sep } from 'node:path';
import type { JsonObject } from '@weir/agents/json';
import { SIDE_FILE, type SideFileLayout } from '@weir/agents/side-files';
import { codeOf, messageOf } from '@weir/shared/contracts/problems';
import { redact } from '../../rows/redaction/redact';
import type { Row } from '../../rows/drafts/row';
import { lineHash, rowName } from '../../rows/drafts/row-id';
import type { SideFileRead } from '../sources/reading';
import { isReachedPlainly, listResults } from './list-side-files';
import { readSideFile, type SideFile } from './read-side-file';

/** What a side file's rows take from the row that they belong to. */
type Owner = Pick<
  Row,
  'source' | 'machine' | 'session' | 'cwd' | 'time' | 'paths' | 'scope' | 'context' | 'origins' | 'partOf'
>;

/** Makes rows of the side files in one session's folder, each file once. */
export class SideRows {
  private readonly done = new Set<string>();
  private readonly read: SideFileRead[] = [];
  /** By the name in the results' folder of a file, or of its folder, with and without the extension. */
  private results: Map<string, string[]> | undefined;
  private latest: { path: string; file: SideFile | Error } | undefined;
  private note: string | undefined;
  /** Whose transcript is being read. Another Weir knows only by this whose row a side file is. */
  private agentId: string | undefined;

  constructor(
    private readonly layout: SideFileLayout,
    private readonly folder: string,
    private readonly redacts: boolean,
  ) {}

  static of(layout: SideFileLayout, transcript: string, redacts: boolean): SideRows | undefined {
    const folder = layout.folderOf(transcript);
    if (folder === undefined) return undefined;
    const rows = new SideRows(layout, folder, redacts);
    const note = layout.noteOf(transcript);
    rows.agentId = layout.agentOfNote(note);
    if (rows.agentId !== undefined && isReachedPlainly(note, folder)) rows.note = note;
    return rows;
  }

  /** For the reader, which counts what a side file shows towards its result. */
  textOf(name: string): string | undefined {
    const path = this.named(name).find((one) => basename(one) === name);
    const file = path === undefined ? undefined : this.open(path);
    return file instanceof Error ? undefined : file?.text();
  }

  /** Those that belong to a line's row. A sub-agent's note belongs to its first. */
  after(row: Row, line: JsonObject, isFirst: boolean): Row[] {
    const paths = isFirst && this.note !== undefined ? [this.note] : [];
    for (const name of this.layout.resultsOf(line, row.sideFiles)) paths.push(...this.named(name));
    return paths.flatMap((path) => this.rowsOf(path, { ...row, partOf: row.key }));
  }

  rowsOf(path: string, owner: Owner): Row[] {
    if (this.done.has(path)) return [];
    this.done.add(path);
    const file = this.open(path);
    this.latest = undefined;
    if (file instanceof Error) {
      const fault = `The side file cannot be read: ${messageOf(file)}.`;
      if (codeOf(file) !== 'ENOENT') this.read.push({ path, fault });
      return [];
    }
    this.read.push({ path, stamp: file.stamp });
    const { source, machine, session, cwd, time, paths, scope, context, origins, partOf } = owner;
    // Only the client names a folder after the session.
    const top = basename(this.folder) === session ? dirname(this.folder) : this.folder;
    const shared = {
      source,
      machine,
      session,
      cwd,
      time,
      paths,
      scope,
      context,
      origins,
      partOf,
      type: SIDE_FILE,
    };
    return file.pieces.map(({ bytes, hash, isRedacted }) => {
      const key = rowName(hash, source, session, 0);
      const id = isRedacted ? rowName(lineHash(bytes), source, session, -1) : key;
      return { ...shared, id, key, file: nameWithin(top, path), data: bytes, isRedacted };
    });
  }

  /** The files that have been dealt with since the last call. */
  take(): SideFileRead[] {
    return this.read.splice(0);
  }

  private named(name: string): string[] {
    if (!this.results) {
      this.results = new Map();
      for (const { path } of listResults(this.layout, this.folder)) {
        const own = relative(join(this.folder, this.layout.resultsFolder), path).split(sep)[0]!;
        for (const one of new Set([own, own.replace(/\.\w+$/, '')])) {
          if (!this.results.get(one)?.push(path)) this.results.set(one, [path]);
        }
      }
    }
    return this.results.get(name) ?? [];
  }

  private open(path: string): SideFile | Error {
    if (this.latest?.path === path) return this.latest.file;
    const noted = this.layout.agentOfNote(path);
    const agentId = noted ?? this.agentId;
    const name = nameWithin(
      noted === undefined ? join(this.folder, this.layout.resultsFolder) : dirname(path),
      path,
    );
    try {
      this.latest = { path, file: readSideFile(path, { name, agentId }, this.redacts) };
    } catch (error) {
      this.latest = { path, file: error as Error };
    }
    return this.latest.file;
  }
}

function nameWithin(folder: string, path: string): string {
  return redact(relative(folder, path).replaceAll(sep, '/'));
}
