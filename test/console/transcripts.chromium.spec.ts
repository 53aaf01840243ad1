import { Api, claudeSession, codexSession, Embedded } from '../support';
import { useBrowser } from './browser';

const PIXEL =
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg==';

const browser = useBrowser();
let weir: Embedded;
beforeAll(async () => void (weir = await Embedded.start()));
afterAll(() => weir?.stop());

const claude = claudeSession();
const rowsOf = (source, session, lines) =>
  lines.map((data) => ({
    source,
    session,
    cwd: data.cwd ?? '/work',
    type: data.type,
    time: data.timestamp,
    data,
  }));
const reply = (content) => ({ ...claude.user('/work', content), type: 'assistant' });

async function unfoldAll({ page }) {
  const folded = page.locator('details:not([open]) > summary');
  while ((await folded.count()) > 0) {
    await folded.evaluateAll((summaries) => summaries.forEach((summary) => summary.click()));
    await page.locator('details[open]:not(:has(> div))').first().waitFor({ state: 'detached' });
  }
}

it('finds a session by keyboard, and reads it as a conversation', async () => {
  const { api } = await weir.tenant();
  const codex = codexSession();
  await api.postRows([
    ...rowsOf('claude-code', 'a/b c%41?', [
      claude.user('/work', 'Why does the kettle test fail?'),
      claude.call('/work', 'c1', 'Bash', { command: 'cat .env' }),
      claude.result('/work', 'c1', `key ghp_${'a1B2'.repeat(9)} for the Teapot`),
      reply('The key has expired.'),
    ]),
    ...rowsOf('codex', 'other', [
      codex.user('Said once'),
      codex.line('event_msg', { type: 'user_message', message: 'Said once' }),
    ]),
  ]);
  const tab = await browser.open(api, '/sessions');
  const { page } = tab;
  await tab.tabTo(page.getByRole('searchbox'));
  await page.keyboard.type('teapot\n');
  await tab.sees('Teapot', page.locator('mark'));
  expect(await page.getByRole('listitem').count()).toBe(1);
  expect(await tab.accessibilityFaults()).toEqual([]);

  await tab.tabTo(page.getByRole('link', { name: /kettle/ }));
  await page.keyboard.press('Enter');
  await tab.sees('The key has expired.');
  expect(await page.getByText('for the').count()).toBe(0);
  const call = page.locator('summary', { hasText: 'cat .env' });
  expect(await call.locator('.badge').allTextContents()).toEqual(['redacted', 'match']);
  await tab.tabTo(call);
  await page.keyboard.press('Enter');
  await tab.sees(/^\[redacted:github/, page.locator('.redacted'));
  expect(await tab.accessibilityFaults()).toEqual([]);

  await tab.go('/sessions/other');
  await tab.sees('Said once');
  expect(await page.getByRole('region', { name: 'Transcript' }).getByText('Said once').count()).toBe(1);
});

it("opens one sender's rows of a session that two have sent", async () => {
  const { api } = await weir.tenant();
  const { token } = await api.call('POST', '/v1/tokens', { role: 'ingest', actor: 'bo' });
  const said = (text) => rowsOf('claude-code', 'shared', [claude.user('/work', text), reply(`${text} back`)]);
  await api.postRows(said('Hers'));
  await new Api(api.url, token).postRows(said('His'));
  const tab = await browser.open(api, '/sessions');
  await tab.page.getByRole('link', { name: 'His', exact: true }).click();
  await tab.sees('His back');
  expect(await tab.page.getByText('Hers back').count()).toBe(0);
});

it('keeps markup, links and escapes as text, and fetches nothing for them', async () => {
  const { api } = await weir.tenant();
  const bait = `${api.url}/bait`;
  const markup = `<img src="${bait}" onerror="alert(1)"><script>alert(2)</script><a href="${bait}">x</a> ![](${bait})`;
  const text = `\u001b[31m\u202e ${markup}`;
  const svg = Buffer.from(`<svg xmlns="http://www.w3.org/2000/svg"><image href="${bait}"/></svg>`).toString(
    'base64',
  );
  const image = (media_type, data) => ({ type: 'image', source: { type: 'base64', media_type, data } });
  await api.postRows([
    ...rowsOf('claude-code', 'odd', [
      claude.user('/work', text),
      reply([{ type: 'thinking', thinking: text }, { type: 'text', text }, { type: text }]),
      claude.call('/work', 'c1', text, { [text]: text }),
      claude.result('/work', 'c1', text),
      claude.user('/work', [
        image('image/png', PIXEL),
        image('image/svg+xml', svg),
        image('image/png', svg),
        { type: 'image', source: { type: 'url', url: bait } },
      ]),
      { type: text, cwd: `/work/${text}` },
    ]),
  ]);
  const tab = await browser.open(api);
  const { page } = tab;
  const asked = [];
  page.on('request', (request) => asked.push(new URL(request.url()).pathname));

  for (const path of ['/sessions?grep=onerror', '/sessions/odd']) {
    await tab.go(path);
    await tab.sees(/<img src=/);
    await unfoldAll(tab);
    await tab.ready();
    const shown = await page.locator('main').textContent();
    expect(shown).toContain('\\u001b[31m\\u202e <img');
    expect(['\u001b', '\u202e'].filter((control) => shown.includes(control))).toEqual([]);
    expect(await page.locator('main :is(img, script, svg, iframe, a:not([href^="#/"]))').count()).toBe(0);
  }
  await tab.sees(markup);
  await tab.sees('These bytes are not an image');
  expect(await page.locator('canvas:visible').evaluateAll((all) => all.map(({ width }) => width))).toEqual([
    1,
  ]);
  expect(asked.filter((path) => !/^\/(v1\/sessions|assets\/logo)/.test(path))).toEqual([]);
});

it('hides local-only rows until an admin asks, and then marks them', async () => {
  const { api } = await weir.tenant();
  await api.postRows(
    rowsOf('claude-code', 'mixed', [
      claude.user('/work', 'In the open'),
      claude.user('/diary', 'Dear diary'),
    ]),
  );
  await api.call('PUT', '/v1/policy/rules', { kind: 'directory', target: '/diary', class: 'local-only' });
  const tab = await browser.open(api, '/sessions/mixed');
  const { page } = tab;
  await tab.sees('1 withheld row not shown here');
  expect(await page.content()).not.toContain('diary');

  await page.getByLabel('Show local-only rows').check();
  const withheld = page.getByRole('group', { name: 'Withheld rows' });
  await tab.sees('Dear diary', withheld);
  expect(await withheld.textContent()).toMatch(
    /^local-only Now withheld from every sink: in a private directory/,
  );
  expect(await withheld.textContent()).not.toContain('In the open');
  expect(await tab.accessibilityFaults()).toEqual([]);
  await page.getByLabel('Show local-only rows').uncheck();
  expect(await page.content()).not.toContain('diary');

  const { token } = await api.call('POST', '/v1/tokens', { role: 'read' });
  const reader = await browser.open(new Api(api.url, token), '/sessions/mixed');
  await reader.sees('Only an admin can see');
  expect(await reader.page.getByLabel('Show local-only rows').count()).toBe(0);
});

it('draws a long session, a long line and a long list a part at a time', async () => {
  const { api } = await weir.tenant();
  const prompts = Array.from({ length: 1100 }, (_, at) => claude.user('/work', `Prompt ${at}.`));
  await api.postRows(rowsOf('claude-code', 'long', prompts));
  await api.postRows(rowsOf('claude-code', 'wide', [reply('word '.repeat(400_000))]));
  await api.postRows(Array.from({ length: 50 }, (_, at) => ({ session: `short-${at}` })));
  const tab = await browser.open(api, '/sessions/long');
  const { page } = tab;
  await tab.sees('Prompt 499.');
  expect(await page.locator('.said').count()).toBe(500);
  await page.getByText('Read on').click();
  await tab.sees('Prompt 999.');
  await page.getByRole('searchbox').fill('prompt 1099');
  await page.keyboard.press('Enter');
  await page.getByLabel('Only rows that match').check();
  await tab.sees('Prompt 1099', page.locator('mark'));
  expect(await page.locator('.said').count()).toBe(1);

  await tab.go('/sessions/wide');
  await page.getByText('Show more (1,997,000 characters left)').click();
  await tab.sees('1,967,000 characters left');
  expect((await page.content()).length).toBeLessThan(50_000);

  await tab.go('/sessions');
  await page.getByText('Show older sessions').click();
  await page.getByRole('listitem').nth(51).waitFor();
});

it('counts tokens by day and by model, without local-only replies until asked', async () => {
  const { api } = await weir.tenant();
  const counted = (cwd, model, output_tokens) => ({
    ...reply(''),
    cwd,
    message: { id: model, model, content: [], usage: { input_tokens: 5, output_tokens } },
  });
  await api.postRows(
    rowsOf('claude-code', 'paid', [counted('/work', 'large', 1200), counted('/diary', 'small', 30)]),
  );
  await api.call('PUT', '/v1/policy/rules', { kind: 'directory', target: '/diary', class: 'local-only' });
  const tab = await browser.open(api, '/usage', { timezoneId: 'Pacific/Honolulu' });
  const { page } = tab;
  const cellsOf = async (name) => {
    await page.getByRole('row', { name }).waitFor();
    return page.getByRole('row', { name }).getByRole('cell').allTextContents();
  };
  expect(await cellsOf(/2026/)).toEqual(['2026-02-28', '5', '1,200', '0', '0', '1,205']);
  expect(await tab.accessibilityFaults()).toEqual([]);
  await page.getByLabel('Show local-only rows').check();
  await page.getByRole('combobox', { name: 'By' }).selectOption('model');
  expect(await cellsOf(/small/)).toEqual(['small', '5', '30', '0', '0', '35']);

  await page.getByLabel('From').fill('2026-03-01');
  await page.getByRole('button', { name: 'Filter' }).click();
  await tab.sees('No tokens to count');
});
