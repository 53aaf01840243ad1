// The whole process's clock, and so an embedded database's too, is WEIR_TEST_DAYS_AHEAD days ahead.
const aheadMs = Number(process.env.WEIR_TEST_DAYS_AHEAD) * 86_400_000;
const realNow = Date.now;

Date.now = () => realNow() + aheadMs;
globalThis.Date = new Proxy(Date, {
  construct: (RealDate, args, target) =>
    Reflect.construct(RealDate, args.length > 0 ? args : [Date.now()], target),
});
