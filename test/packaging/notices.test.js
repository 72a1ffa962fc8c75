import { readFileSync } from 'node:fs';
import { writeNotices } from '../../scripts/notices.js';
import { folderWith } from './folder.js';

const manifest = (name, fields) => JSON.stringify({ name, version: '1.0.0', license: 'MIT', ...fields });

const folder = folderWith({
  'node_modules/plain/package.json': manifest('plain'),
  'node_modules/plain/LICENSE.md': 'Shared terms\r\n',
  'node_modules/@scope/twin/package.json': manifest('@scope/twin'),
  'node_modules/@scope/twin/licence': 'Shared terms\n',
  'node_modules/plain/node_modules/inner/package.json': manifest('inner', { license: 'Apache-2.0' }),
  'node_modules/plain/node_modules/inner/LICENSE': 'Inner terms',
  'node_modules/plain/node_modules/inner/NOTICE': 'Inner notice',
  'node_modules/bare/package.json': manifest('bare', { author: { name: 'Bare authors' } }),
  'node_modules/unlicensed/package.json': manifest('unlicensed', { license: undefined }),
});

async function noticesFor(bytesByPath) {
  const inputs = Object.entries(bytesByPath).map(([path, bytesInOutput]) => [`${folder}/${path}`, { bytesInOutput }]);
  await writeNotices({ outputs: { 'main.js': { inputs: Object.fromEntries(inputs) } } }, `${folder}/notices.txt`);
  return readFileSync(`${folder}/notices.txt`, 'utf8');
}

test('packages with the same licence text share one copy of it', async () => {
  const notices = await noticesFor({ 'node_modules/plain/a.js': 1, 'node_modules/@scope/twin/lib/b.js': 1 });
  expect(notices).toContain('@scope/twin 1.0.0 (MIT)\nplain 1.0.0 (MIT)\n');
  expect(notices.match(/Shared terms/g)).toHaveLength(1);
});

test('a nested package has its own licence and notice', async () => {
  const notices = await noticesFor({ 'node_modules/plain/node_modules/inner/index.js': 1 });
  expect(notices).toMatch(/inner 1\.0\.0 \(Apache-2\.0\)[^]+Inner terms\n\nInner notice/);
  expect(notices).not.toContain('plain');
});

test('our own code and packages that were shaken out are not listed', async () => {
  const notices = await noticesFor({ 'src/main.ts': 1, 'node_modules/plain/a.js': 0 });
  expect(notices).toBe('agent-verdict bundles the following packages.\n');
});

test('a package with no licence file is credited, and one with no licence stops the build', async () => {
  expect(await noticesFor({ 'node_modules/bare/a.js': 1 })).toMatch(/bare 1\.0\.0 \(MIT\)[^]+Bare authors/);
  await expect(noticesFor({ 'node_modules/unlicensed/a.js': 1 })).rejects.toThrow('unlicensed states no licence');
});
