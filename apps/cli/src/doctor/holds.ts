import type { Check } from './check';

/** It comes after the sinks' own check, whose remedy for a hold is the review. */
export const holds: Check = {
  subject: 'which sinks are held',
  async run({ api }) {
    const held = (await api.call('listSinks', {})).filter(({ heldSince }) => heldSince);
    return {
      checked: 'which sinks are held for review',
      faults: held.map(({ name }) => ({
        code: 'sink-held',
        message: `Sink ${name} stays held until it is resumed. Do that once "weir restore review" shows all your rules and erasures.`,
        remedy: `weir sink resume ${name}`,
      })),
    };
  },
};
