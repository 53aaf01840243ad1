import type { Workspace } from '@weir/shared/contracts/workspace';
import { HOLD_LEASE, RELEASE_LEASE } from '@weir/shared/contracts/questions';
import { Answers, Questions } from '@weir/shared/platform/questions';
import { RuleLeases } from './rule-leases';

function newFence() {
  const policy = { version: 1, held: new Set<string>() };
  const answers = new Answers();
  answers.on(HOLD_LEASE, async ({ leaseId, version }) => {
    if (version === policy.version) policy.held.add(leaseId);
    return { granted: version === policy.version };
  });
  answers.on(RELEASE_LEASE, async ({ leaseId }) => ({ released: policy.held.delete(leaseId) }));
  const fence = new RuleLeases(new Questions(answers));
  /** Resolves once the write has begun, with what ends it. */
  const begin = (version: number, id = 'one') =>
    new Promise<() => Promise<void>>((begun, refused) => {
      const work = () => new Promise<void>((end) => begun(() => (end(), written)));
      const written = fence.write({ workspace: { id } as Workspace, version }, async () => true, work);
      written.catch(refused);
    });
  return { policy, begin };
}

it('keeps a shared lease until its last write has ended, and shares none between workspaces', async () => {
  const { policy, begin } = newFence();
  const held = [];
  for (const end of [await begin(1), await begin(1), await begin(1, 'other')]) {
    held.push(policy.held.size);
    await end();
  }
  expect([...held, policy.held.size]).toEqual([2, 2, 1, 0]);
});

it('lets no write start under old rules once their lease is given back', async () => {
  const { policy, begin } = newFence();
  const end = await begin(1);
  policy.version = 2;
  const endNew = await begin(2);
  await end();
  await expect(begin(1)).rejects.toMatchObject({ code: 'superseded' });
  await endNew();
});
