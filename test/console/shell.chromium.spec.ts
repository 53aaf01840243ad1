import { signInLink } from '@weir/shared/contracts/routes';
import { Api, Embedded } from '../support';
import { type Tab, useBrowser } from './browser';

const browser = useBrowser();
let weir: Embedded;
beforeAll(async () => void (weir = await Embedded.start()));
afterAll(() => weir?.stop());

const button = ({ page }: Tab, name: string | RegExp) => page.getByRole('button', { name, exact: true });
const directory = (path: string) => `/directories?dir=${encodeURIComponent(path)}`;

describe('signing in', () => {
  it('takes the code out of the address, survives a reload, and signs out for good', async () => {
    const { api } = await weir.tenant();
    const link = signInLink(api.url, (await api.call('POST', '/v1/sign-ins')).code);
    const tab = await browser.visit(link);
    await tab.page.reload();
    await tab.sees('First steps');
    expect([tab.page.url(), await tab.page.context().cookies()]).toEqual([`${api.url}/#/overview`, []]);

    await button(tab, 'Sign out').click();
    await tab.sees('Sign in to Weir');
    expect((await api.call('GET', '/v1/tokens')).at(-1)).toMatchObject({
      isSignIn: true,
      revokedAt: expect.any(String),
    });
    await tab.page.goto(link);
    await tab.sees('That link has been used');
    expect(await tab.accessibilityFaults()).toEqual([]);
    tab.forgive(/401/);
  });

  it("lets the operator paste a token and choose a workspace, and shows nothing of the last one's", async () => {
    const [first, second] = [await weir.tenant(), await weir.tenant()];
    await first.api.postRows([{ cwd: '/first' }]);
    await second.api.postRows([{ cwd: '/second' }]);
    const tab = await browser.visit(`${weir.operator.url}/#/directories`);
    await tab.page.getByLabel('Token').fill(weir.operator.token);
    await button(tab, 'Sign in').click();
    await tab.page.getByLabel('Workspace').selectOption(first.name);
    await tab.sees('/first');
    await tab.page.getByLabel('Workspace').selectOption(second.name);
    await tab.sees('/second');
    expect(await tab.page.getByText('/first').count()).toBe(0);
  });

  it('gives a read token pages that all work, until it is revoked', async () => {
    const { api, target } = await weir.tenant();
    await api.call('POST', '/v1/sinks', { name: 'archive', target: target('archive') });
    const { id, token } = await api.call('POST', '/v1/tokens', { role: 'read' });
    const tab = await browser.open(new Api(api.url, token));
    await tab.sees('caught up');
    expect(await button(tab, /Pause|Export now/).count()).toBe(0);
    const links = tab.page.getByRole('navigation', { name: 'Pages' }).getByRole('link');
    expect((await links.allTextContents()).filter((name) => /Directories|Credentials/.test(name))).toEqual(
      [],
    );
    for (const link of await links.all()) await link.click().then(() => tab.ready());
    expect(tab.faults).toEqual([]);

    await tab.go('/overview');
    await api.call('DELETE', `/v1/tokens/${id}`);
    await tab.sees('Your sign-in has expired, or was revoked.');
    tab.forgive(/401/);
  });
});

describe('the overview', () => {
  it('says why a sink waits, and pauses it', async () => {
    const { api, name, target } = await weir.tenant();
    await api.call('POST', '/v1/sinks', { name: 'archive', target: target('archive') });
    weir.laptop.write(`exports/${name}/archive/rows`, 'a file where a folder should be');
    await api.postRows([{}]);
    const tab = await browser.open(api);
    await button(tab, 'Export now').click();
    await tab.sees('Waiting since');
    const [{ waiting }] = (await api.call('GET', '/v1/status')).sinks;
    await tab.sees(waiting.remedy ?? waiting.reason);
    await button(tab, 'Pause').click();
    await button(tab, 'Resume').waitFor();
    expect(await api.call('GET', '/v1/sinks')).toMatchObject([{ paused: true }]);
  });
});

describe('the directories', () => {
  it('says when a marker or a deeper rule overrides the choice', async () => {
    const { operator: api, laptop } = weir;
    const marker = laptop.write('marked/.hypignore', 'local-only');
    await api.postRows([{ cwd: laptop.path('marked') }, { cwd: '/srv/all' }, { cwd: '/srv/all/open' }]);
    await api.call('PUT', '/v1/policy/rules', { kind: 'directory', target: '/srv/all/open', class: 'full' });
    const tab = await browser.open(api, directory(laptop.path('marked')));
    await tab.sees(`local-only by the marker ${marker}`);
    await button(tab, /^full/).click();
    await button(tab, 'Make it full').click();
    await tab.sees('The rule here says full, but the directory is local-only');

    await tab.go(directory('/srv/all'));
    await button(tab, /^local-only/).click();
    await tab.sees('1 directory beneath it is still sent');
  });

  it('counts only what is ahead of a sink, and within its scope', async () => {
    const { api, target } = await weir.tenant();
    await api.postRows([{ cwd: '/work', id: 1 }]);
    const add = (name: string, more: object) =>
      api.call('POST', '/v1/sinks', { name, target: target(name), paused: true, ...more });
    await add('late', { from: 'now' });
    await add('narrow', { only: ['/work'] });
    await api.postRows([
      { cwd: '/work', id: 2 },
      { cwd: '/play', id: 3 },
    ]);
    const tab = await browser.open(api, '/directories');
    await tab.sees('Would send 2 rows and withhold 0');
    await tab.sees('That is for late alone: narrow is 3 rows behind.');
    await tab.page.getByLabel('Sink').selectOption('narrow');
    await tab.sees('Would send 2 rows and withhold 1');
  });

  it('asks before it ignores or loosens, and points to backfill', async () => {
    const { api } = await weir.tenant();
    const rules = () => api.call('GET', '/v1/policy/rules');
    await api.postRows([{ cwd: '/work/<b>x\u202e' }]);
    const tab = await browser.open(api, '/directories');
    await tab.sees('/work/<b>x\\u202e', tab.page.getByRole('tree'));
    await button(tab, /^ignore/).click();
    await tab.sees('stay stored until you erase them');
    await button(tab, 'Make it ignore').click();
    await tab.sees('Would send 0 rows and withhold 1');
    await tab.ready();

    await button(tab, /^no rule/).click();
    await tab.page.keyboard.press('Escape');
    expect(await rules()).toEqual([{ kind: 'directory', target: '/work/<b>x\u202e', class: 'ignore' }]);
    await tab.page.keyboard.press('Enter');
    await button(tab, 'Remove the rule').click();
    await tab.sees('weir sink backfill');
    expect(await rules()).toEqual([]);
  });

  it('does not pass off as private what a sink already has, or give one class to rows with no directory', async () => {
    const { api, target } = await weir.tenant();
    await api.call('POST', '/v1/sinks', { name: 'archive', target: target('archive') });
    await api.postRows([{ cwd: '/diary' }, {}]);
    await api.call('POST', '/v1/exports', {});
    const tab = await browser.open(api, directory('/diary'));
    await button(tab, /^local-only/).click();
    await tab.sees('What a sink got before stays there');
    await tab.sees('varies', tab.page.getByRole('treeitem', { name: /no directory/ }));
  });

  it('walks thousands of them by keyboard, and renders only those in view', async () => {
    const { api } = await weir.tenant();
    await api.postRows(
      Array.from({ length: 3000 }, (_, at) => ({
        id: at,
        cwd: `/work/p${1000 + at}${at < 2998 ? '' : '/src'}`,
      })),
    );
    await api.postRows([{ cwd: '/work/p3999' }]);
    const tab = await browser.open(api, '/directories');
    const after = async (key: string, name: string) => {
      await tab.page.keyboard.press(key);
      await tab.page.getByRole('treeitem', { name: new RegExp(`^${name} `), selected: true }).waitFor();
    };
    await tab.tabTo(tab.page.getByRole('tree'));
    await after('End', 'p3999');
    await after('ArrowRight', 'p3999');
    await after('ArrowRight', 'src');
    await after('ArrowLeft', 'p3999');
    await after('ArrowUp', 'p3998/src');
    expect(await tab.page.getByRole('treeitem').count()).toBeLessThan(60);
    await after('ArrowLeft', '/work');

    await tab.page.getByLabel('Filter by path').fill('P2500');
    await tab.sees('p2500', tab.page.getByRole('tree'));
    expect(await tab.page.getByRole('treeitem').count()).toBe(2);
  });
});
