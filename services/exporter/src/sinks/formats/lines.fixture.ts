/** A row's line as capture writes it. `data` is JSON text. */
export function lineOf(members: object = {}, data = '{}') {
  const usual = { id: 'r', source: 's', actor: 'ada', machine: null, session: 'one', cwd: null };
  const envelope = JSON.stringify({
    ...usual,
    time: null,
    type: null,
    file: undefined,
    line: undefined,
    paths: [],
    ...members,
  });
  return Buffer.from(`${envelope.slice(0, -1)},"data":${data}}\n`);
}
