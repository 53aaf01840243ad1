const { runInContext } = require('node:vm');
const { TestEnvironment } = require('jest-environment-node');

/** Not the clocks and timers, which tests replace. */
const BUILT_INS = `Array, ArrayBuffer, BigInt, Boolean, Buffer, DataView, Error, Float64Array, Int32Array, JSON, Map, Math,
  Number, Object, Promise, Reflect, RegExp, Set, String, Symbol, Uint32Array, Uint8Array, WeakMap, isNaN, parseInt`;

/** In Jest's sandbox each use of a global calls out of V8 and through a proxy. A constant of the same name does not. */
module.exports = class extends TestEnvironment {
  /** @override */
  async setup() {
    await super.setup();
    if (this.context) runInContext(`const { ${BUILT_INS} } = globalThis;`, this.context);
  }
};
