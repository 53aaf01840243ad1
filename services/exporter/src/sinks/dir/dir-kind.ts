import { plainObjects } from '../formats/format';
import { FORMATS } from '../formats/formats';
import { folderOf } from '../sink';
import type { SinkKind } from '../sink-kind';
import { DirStore } from './dir-store';
import { dirTarget } from './dir-target';

export const dirKind: SinkKind = {
  name: 'dir',
  form: 'a path',
  // A drive letter is too short to be a scheme.
  accepts: (target) => !/^[a-z][a-z0-9+.-]+:\/\//i.test(target),
  takes: ['format'],
  setUp: (sink, { workspace, settings }) => ({
    ...sink,
    target: dirTarget(sink.target, workspace, settings).path,
  }),
  open: (sink, { workspace, settings }) =>
    FORMATS[sink.format].destination(
      new DirStore(dirTarget(sink.target, workspace, settings)),
      folderOf(sink),
    ),
  openForRuns: (sink, { workspace, settings }) =>
    plainObjects(new DirStore(dirTarget(sink.target, workspace, settings))),
};
