const { default: Sequencer } = require('@jest/test-sequencer');

/** The specs that take a minute or more. */
const LONGEST = /from-source|simulation|released|clients|chaos|promises|damage|controls|limits|erasure/;
const BLACK_BOX = /[\\/]test[\\/]|\.cluster\./;

/** @type {(test: { path: string }) => number} */
function weightOf({ path }) {
  return BLACK_BOX.test(path) ? 1 + Number(LONGEST.test(path)) : 0;
}

/** Long specs go first, so that no core is idle at the end. On a fresh clone Jest would go by their files' sizes. */
module.exports = class extends Sequencer {
  /**
   * @override
   * @type {Sequencer['sort']}
   */
  async sort(tests) {
    return (await super.sort(tests)).toSorted((one, other) => weightOf(other) - weightOf(one));
  }
};
