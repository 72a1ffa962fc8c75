// Drives report.html in Chromium: node scripts/run.js test/browser/check-report.js
// It takes the browser from CHROMIUM_PATH, else from the PATH.
import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { delimiter, join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { renderHtml } from '../../src/reports/index.ts';
import { infect } from '../reports/hostile.js';
import { resultsOf } from '../reports/observations.js';
import { SCENARIOS } from '../reports/scenarios.js';

// playwright-core reads files beside itself, so it cannot be part of this script's bundle.
const { chromium } = createRequire(resolve('package.json'))('playwright-core');

const OFFLINE_FLAGS = [
  '--disable-gpu',
  '--disable-quic',
  '--no-first-run',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
];
const PHONE = { viewport: { width: 360, height: 740 } };

function findChromium() {
  const onPath = (process.env.PATH ?? '')
    .split(delimiter)
    .flatMap((folder) => ['chromium', 'chromium-browser', 'google-chrome'].map((name) => join(folder, name)));
  const found = process.env.CHROMIUM_PATH ?? onPath.find((path) => existsSync(path));
  assert(found, 'Chromium was not found. Install it, or set CHROMIUM_PATH.');
  return found;
}

const browser = await chromium.launch({ executablePath: findChromium(), args: OFFLINE_FLAGS });
const folder = await mkdtemp(join(tmpdir(), 'agent-verdict-page-'));

/** Every check also fails on anything in the console, any error and any request but the page's own. */
async function check(name, results, drive, options = {}) {
  const file = join(folder, 'report.html');
  await writeFile(file, renderHtml(results));
  const url = pathToFileURL(file).href;
  const page = await browser.newPage(options);
  const problems = [];
  page.on('console', (message) => problems.push(message.text()));
  page.on('pageerror', (error) => problems.push(error.message));
  page.on('request', (request) => request.url() !== url && problems.push(request.url()));
  const start = performance.now();
  await page.goto(url);
  const openedMs = performance.now() - start;
  await drive(page);
  assert.deepEqual(problems, [], name);
  await page.close();
  console.log(`ok  ${name} (opened in ${openedMs.toFixed(0)} ms)`);
}

const idsOn = (page) => page.locator('.row .id').allTextContents();
const tallyOn = (page) => page.locator('#tally').textContent();

async function openRow(page, index = 0) {
  const row = page.locator('.row').nth(index);
  await row.locator('summary').click();
  await row.locator('.detail').waitFor();
  return row;
}

async function filters(page, { answers }) {
  const value = (agent, id) => answers.find((a) => a.agent === agent && a.row === id).scores.groundedness?.value;
  const ids = [...new Set(answers.map(({ row }) => row))];
  const worse = ids.filter((id) => value('shop:2', id) < value('shop:1', id));
  assert.equal(await tallyOn(page), '40 of 40 rows');
  await page.getByRole('button', { name: 'Show more rows' }).click();
  assert.deepEqual((await idsOn(page)).sort(), ids.toSorted());

  await page.getByRole('button', { name: 'groundedness' }).click();
  assert.deepEqual((await idsOn(page)).sort(), worse.toSorted());
  await page.locator('#slice').selectOption({ label: 'category: stock' });
  assert.deepEqual((await idsOn(page)).sort(), worse.filter((id) => id.startsWith('stock')).sort());

  for (const filter of ['#slice', '#metric']) await page.locator(filter).selectOption('');
  await page.locator('#outcome').selectOption({ label: 'Error or blocked' });
  assert.deepEqual((await idsOn(page)).sort(), ['returns-11', 'returns-5']);
  await page.getByLabel('Search').fill('JAILBREAK flagged');
  assert.deepEqual(await idsOn(page), ['returns-5']);
  await page.getByLabel('Search').fill('unicycle');
  assert.equal(await tallyOn(page), '0 of 40 rows');
}

async function keyboard(page) {
  await page.getByLabel('Search').focus();
  await page.keyboard.type('stock-1 frame');
  for (const key of ['Tab', 'Tab', 'Tab', 'Tab', 'Enter']) await page.keyboard.press(key);
  const detail = page.locator('.row[open] .detail');
  assert.match(await detail.textContent(), /calls get_stock \{"product":"red frame"\}.*The answer guesses/s);
  assert.deepEqual(await detail.locator('del').allTextContents(), [
    'we have four of',
    'today if you order before 3 pm',
  ]);
  assert.deepEqual(await detail.locator('ins').allTextContents(), ['I believe', 'is probably', 'soon']);
}

async function fitsWidth(page) {
  if ((await idsOn(page)).length > 0) await openRow(page);
  assert.equal(await page.evaluate('document.documentElement.scrollWidth'), page.viewportSize().width);
}

try {
  const regression = SCENARIOS.regression();
  await check('filters and search', regression, (page) => filters(page, regression));
  await check('a row opens by keyboard, with its word diff', regression, keyboard);

  await check('light and dark', regression, async (page) => {
    const redOfPage = async () => Number(/\d+/.exec(await page.evaluate('getComputedStyle(document.body).background')));
    assert((await redOfPage()) > 200);
    await page.emulateMedia({ colorScheme: 'dark' });
    assert((await redOfPage()) < 50);
  });

  await check('the worst of several candidates comes first', SCENARIOS.eightAgents(), async (page) => {
    assert.match(await (await openRow(page)).textContent(), /shop:3 candidate/);
    await page.locator('#candidate').selectOption({ label: 'shop:5' });
    assert.match(await (await openRow(page)).textContent(), /shop:5 candidate/);
  });

  const markup = `</script><img src=x onerror="console.log(1)"><!--${'w'.repeat(60)}`;
  const staysText = async (page) => {
    await fitsWidth(page);
    assert((await page.locator('.side .text').last().textContent()).includes(markup));
    assert.equal(await page.locator('img').count(), 0);
  };
  await check('markup stays text', infect(regression, markup), staysText, PHONE);

  for (const [name, make] of Object.entries(SCENARIOS)) await check(`${name} on a phone`, make(), fitsWidth, PHONE);

  await check('10,000 answers', resultsOf({ rows: 5000, padding: ' word'.repeat(100) }), async (page) => {
    assert.equal(await tallyOn(page), '5,000 of 5,000 rows');
    await page.getByLabel('Search').fill('returns-5000');
    assert.match(await (await openRow(page)).textContent(), /word word/);
  });
} finally {
  await browser.close();
  await rm(folder, { recursive: true });
}
