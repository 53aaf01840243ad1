import { SharedConcurrency } from './shared-concurrency';

it('lends its hands to one job, leaves the next its own, and lends them again when they are back', async () => {
  const hands = new SharedConcurrency(2);
  const started: string[] = [];
  let finish = () => {};
  const finished = new Promise<void>((resolve) => (finish = resolve));
  const work = (item: string) => (started.push(item), finished);

  const jobs = [hands.share(['a1', 'a2', 'a3', 'a4'], work), hands.share(['b1', 'b2'], work)];
  expect(started).toEqual(['a1', 'a2', 'a3', 'b1']);
  finish();
  await Promise.all(jobs);
  expect(started.splice(0).sort()).toEqual(['a1', 'a2', 'a3', 'a4', 'b1', 'b2']);

  const next = hands.share(['c1', 'c2', 'c3', 'c4'], work);
  expect(started).toEqual(['c1', 'c2', 'c3']);
  await next;
});
