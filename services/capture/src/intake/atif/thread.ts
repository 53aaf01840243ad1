import { existsSync, realpathSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import type { JsonObject } from '@weir/agents/json';
import type { FileNote } from '@weir/shared/contracts/api';
import { isWithin } from '@weir/shared/contracts/paths';
import { redact } from '../../rows/redaction/redact';
import type { Json } from '../../runs/model/commands';
import { MAX_PAYLOAD_BYTES } from '../../runs/recording/clean-command';
import { BadFile, MAX_DOCUMENT_BYTES } from './json-file';
import { continuationOf, delegationsOf, fileReference, type Reference } from './references';
import { readTrajectory, type Trajectory } from './trajectory';

const MAX_DELEGATION_DEPTH = 256;

interface ThreadDocument {
  trajectory: Trajectory;
  /** From 1, in the order in which the thread reaches them. */
  number: number;
  isSubagent: boolean;
}

export interface ThreadStep {
  value: JsonObject;
  json: Json;
  document: ThreadDocument;
}

/** All the steps of one episode in order: continuations follow, and a sub-agent follows the step that called it. */
export class Thread {
  readonly documents: ThreadDocument[] = [];
  readonly steps: ThreadStep[] = [];
  readonly warnings: FileNote[] = [];
  /** The real paths of the files that were read. */
  readonly files = new Set<string>();
  bytes = 0;
  private readonly realBound: string;

  /** No reference is followed out of the folder `bound`. */
  constructor(private readonly bound: string) {
    this.realBound = realpathSync.native(bound);
  }

  get folders(): string[] {
    return [...new Set(Array.from(this.files, (file) => dirname(file)))];
  }

  holds(path: string): boolean {
    return this.files.has(realpathSync.native(path));
  }

  /** Links count, since an agent can leave one in its folder. */
  isInBounds(path: string): boolean {
    return (
      isWithin(this.bound, path) && (!existsSync(path) || isWithin(this.realBound, realpathSync.native(path)))
    );
  }

  /** Adds a file and all that it leads to, each file once. */
  follow(first: string | undefined, isSubagent: boolean, depth = 0): void {
    for (let path = first; path !== undefined && !this.holds(path);) {
      if (depth > MAX_DELEGATION_DEPTH)
        throw new BadFile(path, `Sub-agents are nested more than ${MAX_DELEGATION_DEPTH} deep.`);
      const trajectory = readTrajectory(path);
      this.files.add(realpathSync.native(path));
      this.add(trajectory, isSubagent, depth);
      path = this.locate(path, continuationOf(path, trajectory.value), 'continuation');
    }
  }

  private add(trajectory: Trajectory, isSubagent: boolean, depth: number): void {
    const { file } = trajectory;
    const document = { trajectory, number: this.documents.length + 1, isSubagent };
    this.documents.push(document);
    const embedded = new Map(trajectory.embedded.map((child) => [child.value.trajectory_id, child]));
    const uncalled = new Set(trajectory.embedded);

    for (const [at, step] of trajectory.steps.entries()) {
      if (step.json.length > MAX_PAYLOAD_BYTES - 1024)
        throw new BadFile(file, `Step ${at + 1} is over the limit of 64 MiB.`);
      if ((this.bytes += step.json.length) > MAX_DOCUMENT_BYTES)
        throw new BadFile(file, 'With the files that it is joined to, this is over the limit of 256 MiB.');
      this.steps.push({ ...step, document });
      for (const { id, path } of delegationsOf(step.value)) {
        const child = id === undefined ? undefined : embedded.get(id);
        if (child && uncalled.delete(child)) this.add(child, true, depth + 1);
        else if (!child && path)
          this.follow(this.locate(file, fileReference(file, path), 'sub-agent trajectory'), true, depth + 1);
      }
    }
    for (const child of uncalled) this.add(child, true, depth + 1);
  }

  private locate(file: string, { written, paths }: Reference, kind: string): string | undefined {
    const allowed = paths.filter((path) => this.isInBounds(path));
    const found = allowed.find((path) => existsSync(path) && statSync(path).isFile());
    const isOutside = allowed.length < paths.length;
    if (!found && (written || isOutside)) {
      const name = written ? ` ${redact(JSON.stringify(written)).slice(0, 200)}` : '';
      const fault = isOutside ? `lies outside ${this.bound}, and was not read` : 'is missing';
      this.warnings.push({ file, reason: `Its ${kind}${name} ${fault}.` });
    }
    return found;
  }
}
