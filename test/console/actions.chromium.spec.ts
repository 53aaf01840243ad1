import { appendFileSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { Embedded, filesUnder } from '../support';
import { useBrowser } from './browser';

const browser = useBrowser();
let weir: Embedded;
beforeAll(async () => void (weir = await Embedded.start()));
afterAll(() => weir?.stop());

async function withSink() {
  const { api, target } = await weir.tenant();
  await api.call('POST', '/v1/sinks', { name: 'out', target: target('out') });
  return { api, files: (folder) => filesUnder(join(target('out'), folder)) };
}

async function press(tab, target) {
  await tab.tabTo(target);
  await tab.page.keyboard.press('Enter');
}

async function recordRun(api, name, cwd) {
  const { digest } = await api.call('POST', '/v1/manifests', { name: 'maze', version: 1, packs: [] });
  const { id } = await api.call('POST', '/v1/runs', { manifest: digest, name, agent: name, cwd });
  const episode = await api.call('POST', `/v1/runs/${id}/episodes`, { task: 'corner' });
  const steps = [-1, 4].map((reward, executionId) => ({
    executionId,
    action: 'north',
    observation: `<b>wall ${executionId}`,
    reward,
  }));
  await api.request('POST', `/v1/episodes/${episode.id}/steps`, steps, {
    'weir-authority': episode.authority,
  });
  await api.call('POST', `/v1/episodes/${episode.id}/end`, {});
  await api.call('POST', `/v1/runs/${id}/end`, {});
  return id;
}

it('verifies receipts, and names a file that was tampered with', async () => {
  const { api, files } = await withSink();
  await api.postRows([{}, {}]);
  await api.call('POST', '/v1/exports', {});
  const tab = await browser.open(api, '/receipts?sink=out');
  const { page } = tab;
  await press(tab, page.getByRole('button', { name: /^Verify/ }));
  await tab.sees('Checked 1 receipt: all is in order.');

  const [file] = files('rows');
  appendFileSync(file, '{}\n');
  await page.keyboard.press('Enter');
  await tab.sees('Checked 1 receipt: 1 fault.');
  await tab.sees(basename(file), page.getByRole('table', { name: 'Faults' }));
  await tab.sees('fault', page.getByRole('table', { name: 'Receipts' }));
  expect(await tab.accessibilityFaults()).toEqual([]);
});

it('filters runs, exports one, and shows its steps and rewards', async () => {
  const { api, files } = await withSink();
  const id = await recordRun(api, 'walker');
  await recordRun(api, 'runner');
  const tab = await browser.open(api, '/runs');
  const { page } = tab;
  await page.getByLabel('Agent').fill('walker');
  await page.keyboard.press('Enter');
  await page.getByRole('link', { name: 'runner' }).waitFor({ state: 'detached' });
  expect(await tab.accessibilityFaults()).toEqual([]);
  await press(tab, page.getByRole('link', { name: 'walker' }));

  await press(tab, page.getByRole('button', { name: 'Export' }));
  await tab.sees('Exported 8 rows');
  expect(files('runs').map((file) => readFileSync(file, 'utf8'))).toEqual([expect.stringContaining(id)]);
  expect(await tab.accessibilityFaults()).toEqual([]);

  await page.getByRole('link', { name: 'Episode 1' }).click();
  await tab.sees('<b>wall 1');
  await page.getByRole('img', { name: /Reward by step/ }).press('End');
  await tab.sees('Total so far 3');
  expect(await tab.accessibilityFaults()).toEqual([]);
});

it('marks a local-only run, and does not offer to export it', async () => {
  const { api } = await withSink();
  await api.call('PUT', '/v1/policy/rules', { kind: 'directory', target: '/diary', class: 'local-only' });
  await recordRun(api, 'secretive', '/diary');
  await recordRun(api, 'open');
  const tab = await browser.open(api, '/runs');
  const { page } = tab;
  await tab.sees('1 private run left out');
  await page.getByLabel('Show local-only rows').check();
  await tab.sees('local-only', page.getByRole('row', { name: /secretive/ }));
  expect(await page.getByRole('row', { name: /local-only/ }).count()).toBe(1);
  await page.getByRole('link', { name: 'secretive' }).click();
  await tab.sees('This run is now withheld from every sink.');
  expect(await page.getByRole('region', { name: 'Export' }).count()).toBe(0);
  await page.getByLabel('Show local-only rows').uncheck();
  await tab.sees('This is withheld.');
  tab.forgive(/403/);
  expect(await page.content()).not.toContain('secretive');
});

it('tells of held sessions, and names those that erasing a directory would leave', async () => {
  const { api } = await withSink();
  await api.call('POST', '/v1/sinks/out/pause');
  await api.call('PUT', '/v1/policy/rules', { kind: 'directory', target: '/diary', class: 'local-only' });
  const row = { session: 'saw-it', cwd: '/shop' };
  const summary = {
    source: 'claude-code',
    session: 'sums-up',
    data: { type: 'summary', leafUuid: 'unread' },
  };
  await api.postRows([{ ...row, paths: ['/diary/day'] }, row, summary]);
  const tab = await browser.open(api, '/overview');
  const go = (name) => tab.page.getByRole('navigation').getByRole('link', { name }).click();
  await tab.sees('2 sessions are held.');
  await go('Sessions');
  await tab.sees(
    '2 private rows left out. 1 row left out, whose directory or source session Weir does not know',
  );
  await go('Directories');
  await tab.sees('Would send 0 rows');
  await tab.sees('2 sessions are held.');

  const controls = await browser.open(api, '/controls?kind=directory&target=/diary');
  await controls.page.getByRole('button', { name: 'Preview' }).click();
  await controls.sees('saw-it', controls.page.getByRole('dialog'));
});

it('adds, rotates and revokes a credential, and keeps its secret nowhere', async () => {
  const { api } = await weir.tenant();
  const tab = await browser.open(api, '/credentials');
  const { page } = tab;
  const sent = [];
  page.on('request', (request) => request.method() === 'POST' && sent.push(request.postDataJSON().secret));
  const kept = () =>
    page.evaluate(() =>
      JSON.stringify([
        document.documentElement.outerHTML,
        location.href,
        history.state,
        { ...sessionStorage },
        { ...localStorage },
      ]),
    );

  await press(tab, page.getByRole('button', { name: 'Add a credential' }));
  await page.getByLabel('Name').fill('lake');
  await page.getByLabel('Origin').fill('not an origin');
  await page.getByLabel('Secret').fill('canary-one');
  await page.keyboard.press('Enter');
  await page.getByRole('dialog').getByRole('alert').waitFor();
  tab.forgive(/400/);
  expect(await kept()).not.toContain('canary');
  expect(await tab.accessibilityFaults()).toEqual([]);
  await page.getByLabel('Origin').fill(api.url);
  await page.keyboard.press('Enter');
  await tab.sees('Added lake');

  await press(tab, page.getByRole('button', { name: 'Rotate lake' }));
  expect(await page.getByLabel('New secret').inputValue()).toBe('');
  await page.keyboard.type('canary-two\n');
  await tab.sees('Replaced the secret of lake');
  expect(sent).toEqual(['canary-one', 'canary-one', 'canary-two']);
  expect(await kept()).not.toContain('canary');
  expect(await page.locator('input[type=password]').count()).toBe(0);

  await press(tab, page.getByRole('button', { name: 'Revoke lake' }));
  await press(tab, page.getByRole('button', { name: 'Destroy the secret' }));
  await tab.sees('Revoked lake');
  const time = expect.any(String);
  expect(await api.call('GET', '/v1/credentials')).toMatchObject([
    { name: 'lake', rotatedAt: time, revokedAt: time },
  ]);
  expect(await tab.accessibilityFaults()).toEqual([]);
});

it('erases a session only after its preview and a typed word, and names the copies', async () => {
  const { api, files } = await withSink();
  await api.postRows([{ session: 'doomed' }, { session: 'doomed' }, { session: 'spared' }]);
  await api.call('POST', '/v1/exports', {});
  const sessions = async () =>
    (await api.call('GET', '/v1/sessions')).sessions.map(({ session }) => session).sort();
  const tab = await browser.open(api, '/sessions/doomed');
  const { page } = tab;
  const dialog = page.getByRole('dialog');
  await press(tab, page.getByRole('link', { name: 'Erase…' }));
  await press(tab, page.getByRole('button', { name: 'Preview' }));
  await tab.sees('This will erase 2 rows of doomed', dialog);
  const copy = basename(
    await dialog.getByRole('table', { name: 'Copies at sinks' }).getByRole('cell').last().textContent(),
  );
  expect(files('rows').map((file) => basename(file))).toContain(copy);
  expect(await tab.accessibilityFaults()).toEqual([]);

  const consent = dialog.getByRole('textbox');
  await consent.pressSequentially('yes\n');
  await consent.fill('erase');
  await page.keyboard.press('Escape');
  await press(tab, page.getByRole('button', { name: 'Preview' }));
  expect(await dialog.getByRole('button', { name: 'Erase for good' }).isDisabled()).toBe(true);
  expect(await sessions()).toEqual(['doomed', 'spared']);

  await tab.tabTo(consent);
  await api.postRows([{ session: 'doomed' }]);
  await page.keyboard.type('erase\n');
  await tab.sees('This will erase 3 rows of doomed', dialog);
  await tab.sees('Nothing was erased', dialog);
  tab.forgive(/409/);
  expect(await sessions()).toEqual(['doomed', 'spared']);

  await api.postRows([{ session: 'doomed' }]);
  await dialog.getByRole('checkbox').check();
  await consent.pressSequentially('erase\n');
  await tab.sees('Erased 4 rows.');
  await tab.sees(copy);
  // The later rows may have been delivered meanwhile.
  const [{ copies }] = await api.call('GET', '/v1/erasures');
  await tab.sees(`${copies.length} cop`, page.getByRole('region', { name: 'Past erasures' }));
  expect(await sessions()).toEqual(['spared']);
  await page.getByText('The last 200 entries').click();
  await tab.sees('sink-added');
  expect(await tab.accessibilityFaults()).toEqual([]);
});
