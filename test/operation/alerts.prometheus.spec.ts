import { spawnSync } from 'node:child_process';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Embedded, scratchDirectory } from '../support';
import { alerts, ruleFile } from './alerts';

const dir = scratchDirectory();
beforeAll(() => writeFileSync(join(dir, 'rules.yaml'), JSON.stringify(ruleFile)));
afterAll(() => rmSync(dir, { recursive: true }));

function promtool(args: string[], input?: string) {
  const { status, stdout, stderr } = spawnSync(process.env.WEIR_TEST_PROMTOOL!, args, { cwd: dir, input });
  return status === 0 ? 'passed' : `${stdout}${stderr}`;
}

const hour = (value: number) => `${value}+0x60`;
const rising = (from: number, step: number) => `${from}${step < 0 ? '' : '+'}${step}x60`;
/** Two replicas that report the same. */
const twice = (name: string, values: string) => ({
  [`${name}{workspace="w",sink="s",instance="a"}`]: values,
  [`${name}{workspace="w",sink="s",instance="b"}`]: values,
});
const running = (...components: string[]) =>
  Object.fromEntries(components.map((name) => [`weir_dependency_up{component="${name}"}`, hour(1)]));
const requests = (failing: number) => ({
  'weir_http_request_duration_seconds_count{status="200"}': rising(0, 100),
  'weir_http_request_duration_seconds_count{status="429"}': rising(0, 100),
  'weir_http_request_duration_seconds_count{status="503"}': rising(0, failing),
});
const [paused, active] = [twice('weir_sink_paused', hour(1)), twice('weir_sink_paused', hour(0))];
const aged = (seconds: number) => twice('weir_sink_oldest_undelivered_age_seconds', hour(seconds));
const holding = (bytes: number) => ({
  ...twice('weir_workspace_stored_bytes', hour(bytes)),
  ...twice('weir_workspace_size_quota_bytes', hour(100)),
});

/** What must raise each alert, once, and then all that must not. */
// prettier-ignore
const CASES: Record<string, Record<string, string>[]> = {
  WeirServiceAbsent: [
    running('capture', 'policy', 'dedicated-exporter', 'vault'),
    running('all'), running('capture+policy', 'exporter', 'vault'), running('capture', 'policy+exporter+vault'),
  ],
  WeirReplicaDown: [{ 'up{job="weir"}': hour(0) }, { 'up{job="weir"}': hour(1), 'up{job="other"}': hour(0) }],
  WeirDependencyDown: [twice('weir_dependency_up', hour(0)), twice('weir_dependency_up', '1+0x58 0 0')],
  WeirMetricsIncomplete: [twice('weir_metrics_complete', hour(0)), { ...twice('weir_metrics_complete', hour(0)), weir_metrics_complete: hour(1) }],
  WeirSinkFailing: [twice('weir_sink_breaker_open', hour(1)), twice('weir_sink_breaker_open', '0+0x50 1+0x10')],
  WeirDeliveryLate: [{ ...aged(4000), ...active }, { ...aged(4000), ...paused }, { ...aged(2000), ...active }],
  WeirLagGrowing: [
    twice('weir_sink_lag_rows', rising(200_000, 10)), twice('weir_sink_lag_rows', rising(200_000, -10)),
    twice('weir_sink_lag_rows', rising(60_000, 10)), { ...twice('weir_sink_lag_rows', rising(200_000, 10)), ...paused },
  ],
  WeirRelayStuck: [twice('weir_relay_backlog_segments', hour(150)), twice('weir_relay_backlog_segments', '150 0 '.repeat(31).trim())],
  WeirWorkspaceNearlyFull: [holding(95), holding(60)],
  WeirQuotaRefusing: [twice('weir_quota_refusals_total', rising(0, 1)), twice('weir_quota_refusals_total', hour(9))],
  WeirRequestsFailing: [requests(20), requests(5)],
};

it('has rules that Prometheus accepts, each with a runbook, a case here and a line in the docs', () => {
  expect(promtool(['check', 'rules', 'rules.yaml'])).toBe('passed');
  expect(alerts.map(({ alert }) => alert)).toEqual(Object.keys(CASES));
  const docs = readFileSync(join(__dirname, '../../docs/reference/monitoring.md'), 'utf8');
  for (const { alert, annotations } of alerts) {
    expect(annotations).toEqual({ summary: expect.any(String), runbook: expect.any(String) });
    expect(docs).toContain(alert);
  }
});

it.each(Object.entries(CASES))('raises %s once when it should, and not otherwise', (alert, cases) => {
  const expr = `count(ALERTS{alertname="${alert}",alertstate="firing"}) or vector(0)`;
  const tests = cases.map((input, at) => ({
    interval: '1m',
    input_series: Object.entries(input).map(([series, values]) => ({ series, values })),
    promql_expr_test: [{ expr, eval_time: '60m', exp_samples: [{ labels: '{}', value: Number(at === 0) }] }],
  }));
  writeFileSync(join(dir, 'cases.yaml'), JSON.stringify({ rule_files: ['rules.yaml'], tests }));
  expect(promtool(['test', 'rules', 'cases.yaml'])).toBe('passed');
});

it("serves metrics that pass Prometheus's lint", async () => {
  const embedded = await Embedded.start();
  try {
    const { api, target } = await embedded.tenant();
    await api.call('POST', '/v1/sinks', { name: 'out', target: target('out') });
    await api.postRows([{}]);
    const text = await (await fetch(`${api.url}/metrics`)).text();
    expect(text).toContain('weir_sink_lag_rows{');
    expect(promtool(['check', 'metrics'], text)).toBe('passed');
  } finally {
    await embedded.stop();
  }
});
