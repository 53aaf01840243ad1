import { closeSync, fstatSync, fsyncSync, writeSync } from 'node:fs';
import { SYNCS_DIRECTORIES } from '../disk';
import { isDiskFull } from './failure';
import { describeFileDamage, type PageGuard } from './page-guard';

// These are private parts of PGlite's Emscripten module, which is why its version is pinned.
interface OpenFile {
  nfd?: number;
  path: string;
  node: unknown;
}

export interface EmscriptenFiles {
  FS: { streams: (OpenFile | null)[]; ErrnoError: new (errno: number) => Error };
  NODEFS: {
    tryFSOperation<T>(operation: () => T): T;
    realPath(node: unknown): string;
    node_ops: {
      mknod(parent: unknown, name: string, mode: number, device: number): unknown;
      setattr(node: unknown, attributes: { mode?: number; size?: number }): void;
    };
    stream_ops: {
      fsync?(file: Required<OpenFile>): number;
      write(file: Required<OpenFile>, from: Int8Array, offset: number, length: number, at: number): number;
      read(file: Required<OpenFile>, to: Int8Array, offset: number, length: number, at: number): number;
      setattr(file: Required<OpenFile>, attributes: { size?: number }): void;
      mmap(): never;
    };
  };
}

export interface FileListener {
  wroteLog(bytes: number): void;
  /** Throws, which unwinds PostgreSQL: to its files, that is the same as a crash. */
  halt: (error: unknown) => never;
}

const GROUP_AND_OTHERS = 0o077;
const EMSCRIPTEN_ENODEV = 43;

/** PGlite's file layer ignores fsync and the umask. This adds both, and halts on a full disk. */
export function makeFilesDurable({ FS, NODEFS }: EmscriptenFiles, listener: FileListener): void {
  const attempt = NODEFS.tryFSOperation.bind(NODEFS);
  NODEFS.tryFSOperation = (operation) =>
    attempt(() => {
      try {
        return operation();
      } catch (error) {
        if (isDiskFull(error)) listener.halt(error);
        throw error;
      }
    });

  const mknod = NODEFS.node_ops.mknod.bind(NODEFS.node_ops);
  NODEFS.node_ops.mknod = (parent, name, mode, device) =>
    mknod(parent, name, mode & ~GROUP_AND_OTHERS, device);
  const setattr = NODEFS.node_ops.setattr.bind(NODEFS.node_ops);
  NODEFS.node_ops.setattr = (node, attributes) =>
    setattr(node, { ...attributes, mode: attributes.mode && attributes.mode & ~GROUP_AND_OTHERS });

  NODEFS.stream_ops.fsync = (file) => {
    NODEFS.tryFSOperation(() => {
      if (SYNCS_DIRECTORIES || !fstatSync(file.nfd).isDirectory()) fsyncSync(file.nfd);
    });
    return 0;
  };

  // Continue a short write, because only the next one reports why it was short.
  NODEFS.stream_ops.write = (file, from, offset, length, at) => {
    for (let done = 0; done < length;) {
      done += NODEFS.tryFSOperation(() => writeSync(file.nfd, from, offset + done, length - done, at + done));
    }
    if (file.path.includes('/pg_wal/')) listener.wroteLog(length);
    return length;
  };

  // PostgreSQL maps files only as a hint to flush, and Emscripten would copy each one into memory.
  NODEFS.stream_ops.mmap = () => {
    throw new FS.ErrnoError(EMSCRIPTEN_ENODEV);
  };
}

/** Shows the guard every page that is read, and tells it of every change. */
export function guardFiles(
  { NODEFS }: EmscriptenFiles,
  guard: PageGuard,
  { halt }: Pick<FileListener, 'halt'>,
): void {
  const { node_ops: nodes, stream_ops: files } = NODEFS;
  const [onNode, onFile] = [{ ...nodes }, { ...files }];
  files.read = (file, to, offset, length, at) => {
    const bytes = onFile.read(file, to, offset, length, at);
    const damage = guard.afterRead(file.path, Buffer.from(to.buffer, to.byteOffset + offset, bytes), at);
    return damage ? halt(new Error(describeFileDamage(damage))) : bytes;
  };
  files.write = (file, from, offset, length, at) => {
    guard.beforeChange(file.path, at, at + length);
    return onFile.write(file, from, offset, length, at);
  };
  files.setattr = (file, attributes) => {
    if (attributes.size !== undefined) guard.beforeChange(file.path, attributes.size);
    onFile.setattr(file, attributes);
  };
  nodes.setattr = (node, attributes) => {
    if (attributes.size !== undefined) guard.beforeChange(NODEFS.realPath(node), attributes.size);
    onNode.setattr(node, attributes);
  };
  nodes.mknod = (parent, name, mode, device) => {
    guard.beforeChange(`${NODEFS.realPath(parent)}/${name}`, 0);
    return onNode.mknod(parent, name, mode, device);
  };
}

/** Closes the file descriptors of an engine that can no longer close them itself. */
export function abandonFiles({ FS }: EmscriptenFiles): void {
  for (const descriptor of new Set(FS.streams.splice(0).map((file) => file?.nfd))) {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}
