import { plainObjects } from '../formats/format';
import { FORMATS } from '../formats/formats';
import { folderOf, type Sink } from '../sink';
import type { SinkContext, SinkKind } from '../sink-kind';
import { DirDrive } from './dir-drive';
import { DirStore } from './dir-store';
import { dirTarget } from './dir-target';

export const dirKind: SinkKind = {
  name: 'dir',
  form: 'a path',
  // A drive letter is too short to be a scheme.
  accepts: (target) => !/^[a-z][a-z0-9+.-]+:\/\//i.test(target),
  takes: ['format'],
  hasParallelLanes: true,
  setUp: (sink, { workspace, settings }) => ({
    ...sink,
    target: dirTarget(sink.target, workspace, settings).path,
  }),
  open: (sink, context) => FORMATS[sink.format].destination(storeOf(sink, context), folderOf(sink)),
  openForRuns: (sink, context) => plainObjects(storeOf(sink, context)),
  drive: (sink, { workspace, settings }) => new DirDrive(dirTarget(sink.target, workspace, settings), sink),
};

function storeOf(sink: Sink, { workspace, settings }: SinkContext): DirStore {
  const target = dirTarget(sink.target, workspace, settings);
  return new DirStore(target, new DirDrive(target, sink));
}
