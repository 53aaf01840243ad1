import type { Browser } from 'playwright-core';
import type { ReplyOf } from '@weir/shared/contracts/api';
import { signInLink } from '@weir/shared/contracts/routes';
import { launchChromium, settled } from '../../tools/browser';
import { recordedHome, type Served, untilIdle } from '../recorded';
import { expectCount, medians, report, type Scenario, seconds } from '../scenario';

const PAGES = ['overview', 'directories', 'sessions', 'runs', 'usage', 'receipts', 'credentials', 'controls'];

/** Each page of the console in Chromium, from the start of its load until nothing on it is loading. */
export const consolePages: Scenario = async (scratch, options) => {
  const home = await recordedHome(scratch, options);
  const browser = await launchChromium();
  try {
    await home.serve(async (server) => {
      report('a new server is idle after', seconds(await untilIdle(server)));
      const load = await signedIn(browser, server);
      const measure = async (label: string, path: string): Promise<void> => {
        const first = await load(path);
        const later = await medians(() => load(path));
        report(label, ...[first.wall, first.cpu, later.wall, later.cpu].map(seconds));
      };
      report('in turn, after that', 'first', "server's CPU", 'later', "server's CPU");
      for (const page of PAGES) await measure(page, page);
      const { sessions } = JSON.parse(
        (await server.call('GET', '/v1/sessions')).text,
      ) as ReplyOf<'listSessions'>;
      const longest = sessions.reduce((most, each) => (each.rows > most.rows ? each : most));
      await measure(`a session of ${longest.rows} rows`, `sessions/${encodeURIComponent(longest.session)}`);
    });
  } finally {
    await browser.close();
  }
};

/** Gives a function that loads a page afresh, script and all, and says how many seconds that took. */
async function signedIn(
  browser: Browser,
  server: Served,
): Promise<(path: string) => Promise<{ wall: number; cpu: number }>> {
  const page = await browser.newPage();
  const { code } = JSON.parse((await server.call('POST', '/v1/sign-ins')).text) as ReplyOf<'createSignIn'>;
  await page.goto(signInLink(server.url, code));
  await settled(page);
  return async (path) => {
    await page.goto(`${server.url}/healthz`);
    const cpuBefore = await server.cpuSeconds();
    const started = performance.now();
    await page.goto(`${server.url}/#/${path}`);
    await settled(page);
    const wall = (performance.now() - started) / 1000;
    const cpu = (await server.cpuSeconds()) - cpuBefore;
    expectCount(`errors on ${path}`, await page.locator('[role=alert]').count(), 0);
    expectCount(`current links on ${path}`, await page.locator('.side [aria-current]').count(), 1);
    return { wall, cpu };
  };
}
