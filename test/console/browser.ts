import { readFileSync } from 'node:fs';
import type { Browser, BrowserContextOptions, Locator, Page } from 'playwright-core';
import { signInLink } from '../../libs/shared/src/contracts/routes';
import { launchChromium, settled } from '../../tools/browser';
import type { Api } from '../support';

const AXE = readFileSync(require.resolve('axe-core/axe.min.js'), 'utf8');
const MOST_TABS = 200;

/** One tab on the console. */
export class Tab {
  /** Requests to another origin, errors in the console or the page, and breaches of the security policy. */
  readonly faults: string[] = [];

  constructor(
    readonly page: Page,
    readonly origin: string,
  ) {
    page.on('request', (request) => {
      if (new URL(request.url()).origin !== origin) this.faults.push(`request to ${request.url()}`);
    });
    page.on('pageerror', (error) => this.faults.push(`uncaught: ${error.stack}`));
    page.on('dialog', (dialog) => (this.faults.push(`dialog: ${dialog.message()}`), dialog.dismiss()));
    // Chromium reports a breach of the policy, and any reply of 400 or more, as an error here.
    page.on('console', (message) => {
      if (message.type() === 'error') this.faults.push(`${message.text()} (${message.location().url})`);
    });
  }

  /** Takes out the faults that a test has caused on purpose. There must be one. */
  forgive(expected: RegExp) {
    expect(this.faults).toContainEqual(expect.stringMatching(expected));
    this.faults.splice(0, Infinity, ...this.faults.filter((fault) => !expected.test(fault)));
  }

  /** Such as `/sessions?grep=x`. */
  async go(path: string) {
    await this.page.goto(`${this.origin}/#${path}`);
    await this.ready();
  }

  ready() {
    return settled(this.page);
  }

  /** Waits for this text to be on the page. */
  async sees(text: string | RegExp, within: Page | Locator = this.page) {
    await within.getByText(text).filter({ visible: true }).first().waitFor();
  }

  /** Presses Tab until the focus is on `target`. */
  async tabTo(target: Locator) {
    await target.waitFor();
    for (let presses = 0; presses < MOST_TABS; presses++) {
      if (await target.evaluate((element) => element === document.activeElement)) return;
      await this.page.keyboard.press('Tab');
    }
    throw new Error(`The Tab key does not reach ${target}.`);
  }

  /** What axe finds serious or critical on the page as it is. */
  async accessibilityFaults(): Promise<string[]> {
    await this.ready();
    if (!(await this.page.evaluate(() => 'axe' in window))) await this.page.evaluate(AXE);
    return this.page
      .evaluate(`axe.run({ resultTypes: ['violations'], preload: false }).then(({ violations }) =>
      violations.filter(({ impact }) => impact === 'serious' || impact === 'critical')
        .flatMap(({ id, nodes }) => nodes.map(({ html, failureSummary }) => [id, html, failureSummary].join(': '))))`);
  }

  /** Writes `<stem>-wide-light.png` and its three fellows, to look at. */
  async screenshots(stem: string) {
    for (const [size, width] of [
      ['narrow', 360],
      ['wide', 1280],
    ] as const) {
      await this.page.setViewportSize({ width, height: 800 });
      for (const colorScheme of ['dark', 'light'] as const) {
        await this.page.emulateMedia({ colorScheme });
        await this.ready();
        await this.page.screenshot({ path: `${stem}-${size}-${colorScheme}.png`, fullPage: true });
      }
    }
  }
}

/** One Chromium for a spec file. After each test its tabs are closed, and any fault in them fails it. */
export function useBrowser() {
  let browser: Browser;
  const tabs: Tab[] = [];
  beforeAll(async () => void (browser = await launchChromium()));
  afterAll(() => browser?.close());
  afterEach(async () => {
    const closing = tabs.splice(0);
    const faults = closing.flatMap((tab) => tab.faults);
    await Promise.all(closing.map(({ page }) => page.context().close()));
    expect(faults).toEqual([]);
  });

  async function visit(link: string, options: BrowserContextOptions = {}) {
    const context = await browser.newContext({
      viewport: { width: 1280, height: 800 },
      timezoneId: 'UTC',
      ...options,
    });
    context.setDefaultTimeout(60_000);
    const tab = new Tab(await context.newPage(), new URL(link).origin);
    tabs.push(tab);
    await tab.page.goto(link);
    await tab.ready();
    return tab;
  }

  /** Signs in with a link, as `weir open` does, and goes to `path`. */
  async function open(api: Api, path?: string, options?: BrowserContextOptions) {
    const { code } = await api.call('POST', '/v1/sign-ins', {});
    const tab = await visit(signInLink(api.url, code), options);
    if (path) await tab.go(path);
    return tab;
  }

  return { open, visit };
}
