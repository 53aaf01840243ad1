import type { LeaseRequest, PolicyQuestions } from '@weir/shared/contracts/privacy';
import type { Workspace } from '@weir/shared/contracts/workspace';
import { RuleLeases } from './rule-leases';

function newFence() {
  const policy = {
    version: 1,
    held: new Set<string>(),
    async holdLease({ leaseId, version }: LeaseRequest) {
      if (version === policy.version) policy.held.add(leaseId);
      return { granted: version === policy.version };
    },
    releaseLease: async ({ leaseId }: LeaseRequest) => policy.held.delete(leaseId),
  };
  const fence = new RuleLeases(policy as unknown as PolicyQuestions);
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
