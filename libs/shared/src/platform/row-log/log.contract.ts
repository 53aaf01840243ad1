import { randomUUID } from 'node:crypto';
import type { Workspace } from '../../contracts/workspace';
import type { RowLog, LogEntry } from './row-log';
import { eventually, hold, pointers, record } from './log.fixture';

export interface LogHarness {
  log: RowLog;
  /** Empty, with at least two partitions. */
  workspace: Workspace;
  /** Commits the entries to the store, if the log reads one, and publishes them. Seqs count up from 1. */
  append(entries: LogEntry[]): Promise<void>;
  /** Called after the log has been closed. */
  close?(): Promise<void>;
}

/** What every `Log` must do. `open` is called before each test. */
export function describeLogContract(name: string, open: () => Promise<LogHarness>): void {
  describe(`${name}, as a log`, () => {
    let harness: LogHarness;
    let group: string;
    const append = (entries: LogEntry[]) => harness.append(entries);
    const follow = (as = group, whileOpen?) => record(harness.log, harness.workspace, as, whileOpen);

    beforeEach(async () => {
      harness = await open();
      group = `contract.${randomUUID()}`;
    });

    afterEach(async () => {
      await harness.log.close();
      await harness.close?.();
    });

    async function commitAndLeave(handedOver: number, committed: number) {
      const first = follow();
      await first.reaches(0, handedOver);
      await first.commit(0, committed);
      await first.close();
    }

    async function seqsUpTo(last: number, as = group) {
      const listener = follow(as);
      await listener.reaches(0, last);
      return listener.seqs(0);
    }

    it('assigns every partition to a lone member, with nothing published yet', async () => {
      const listener = follow();
      const all = Array.from({ length: harness.workspace.partitions }, (_, partition) => partition);
      await eventually(() => expect(listener.assigned).toEqual(all));
    });

    it('hands over old entries and then new ones, in order within each partition', async () => {
      await append([...pointers(0, 1, 2), ...pointers(1, 1)]);
      const listener = follow();
      await listener.reaches(0, 2);
      await append([...pointers(1, 2), ...pointers(0, 3)]);
      await listener.reaches(0, 3);
      await listener.reaches(1, 2);
      expect([listener.seqs(0), listener.seqs(1)]).toEqual([
        [1, 2, 3],
        [1, 2],
      ]);
    });

    it('hands over a long backlog whole', async () => {
      const seqs = Array.from({ length: 1200 }, (_, index) => index + 1);
      await append(pointers(0, ...seqs));
      expect(await seqsUpTo(1200)).toEqual(seqs);
    });

    it('carries pointers, and bodies of the largest size it allows', async () => {
      const size = harness.log.maxBodyBytes;
      const entries = pointers(0, 1, 2, 3, 4).map((entry) =>
        size > 0 && entry.seq !== 2
          ? { ...entry, body: Buffer.alloc(size, `00ff0${entry.seq}`, 'hex') }
          : entry,
      );
      await append(entries);
      const listener = follow();
      await listener.reaches(0, 4);
      const comparable = ({ seq, sessionKey, body }: LogEntry) => [seq, sessionKey, body?.toString('base64')];
      expect(listener.entries.map(comparable)).toEqual(entries.map(comparable));
    });

    it('resumes after the last commit', async () => {
      await append(pointers(0, 1, 2, 3));
      await commitAndLeave(3, 2);
      expect(await seqsUpTo(3)).toEqual([3]);
    });

    it('moves no position but the one that was committed', async () => {
      await append([...pointers(0, 1), ...pointers(1, 1)]);
      const first = follow();
      await first.reaches(0, 1);
      await first.reaches(1, 1);
      await first.commit(1, 1);
      await first.close();
      await append(pointers(0, 2));
      expect(await seqsUpTo(2)).toEqual([1, 2]);
    });

    it('never moves a position back', async () => {
      await append(pointers(0, 1, 2, 3));
      const first = follow();
      await first.reaches(0, 3);
      await first.commit(0, 2);
      await first.commit(0, 1);
      await first.close();
      expect(await seqsUpTo(3)).toEqual([3]);
    });

    it('does not commit entries that it has not handed over', async () => {
      await append(pointers(0, 1));
      await commitAndLeave(1, 100);
      await append(pointers(0, 2, 3));
      expect(await seqsUpTo(3)).toEqual([2, 3]);
    });

    it('keeps a position for each group', async () => {
      await append(pointers(0, 1, 2));
      await commitAndLeave(2, 1);
      expect(await seqsUpTo(2, `${group}.other`)).toEqual([1, 2]);
    });

    it('starts a forgotten group from the oldest entry', async () => {
      await append(pointers(0, 1, 2));
      await commitAndLeave(2, 1);
      await harness.log.forget(group);
      expect(await seqsUpTo(2)).toEqual([1, 2]);
    });

    it('forgets a group that it never knew', async () => {
      await expect(harness.log.forget(group)).resolves.toBeUndefined();
    });

    it('hands over nothing more while a call is open, and delays no other group', async () => {
      const call = hold();
      await append(pointers(0, 1));
      const slow = follow(group, call.wait);
      await slow.reaches(0, 1);
      await append(pointers(0, 2));
      await seqsUpTo(2, `${group}.other`);
      expect(slow.seqs(0)).toEqual([1]);
      call.release();
      await slow.reaches(0, 2);
      expect(slow.seqs(0)).toEqual([1, 2]);
    });

    it('commits and closes while a call is open', async () => {
      await append(pointers(0, 1));
      const stuck = follow(group, hold().wait);
      await stuck.reaches(0, 1);
      await stuck.commit(0, 1);
      await stuck.close();
      await append(pointers(0, 2));
      expect(await seqsUpTo(2)).toEqual([2]);
    });

    it('hands over nothing once closed', async () => {
      await append(pointers(0, 1));
      const closed = follow();
      await closed.reaches(0, 1);
      await closed.close();
      await append(pointers(0, 2));
      await seqsUpTo(2, `${group}.other`);
      expect(closed.seqs(0)).toEqual([1]);
    });
  });
}
