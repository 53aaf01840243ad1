import { Home } from '../home/home';
import type { Check } from './check';

/** A home that will not start throws, with its remedy. */
export const home: Check = {
  subject: 'the home',
  isLocal: true,
  async run({ api }, { repair }) {
    const { path } = await Home.open();
    const { inspectHome } = await import('@weir/server');
    const before = inspectHome(path);
    // A start writes damaged safeguards again. A Weir that is running has to be asked.
    await (repair ? api.call('repairSafeguards', {}) : api.call('listWorkspaces', {}));
    const left = inspectHome(path);
    return {
      checked: "that the home's keys open its database and its safeguards",
      faults: left.map((file) => ({
        code: 'safeguards-damaged',
        message: `${file} is missing or damaged, so a lost database could not be rebuilt whole.`,
        remedy: 'weir doctor --repair',
      })),
      repaired: before
        .filter((file) => !left.includes(file))
        .map((file) => `${file} was missing or damaged, and has been written from the database.`),
    };
  },
};
