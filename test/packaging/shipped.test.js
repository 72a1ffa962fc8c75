import { readdirSync, readFileSync, statSync } from 'node:fs';

test('the bundle, with its notices, is under 4 MB', () => {
  const sizes = readdirSync('dist', { recursive: true }).map((name) => statSync(`dist/${name}`).size);
  expect(sizes.reduce((sum, size) => sum + size)).toBeLessThan(4_000_000);
});

test('the notices cover the bundled packages and no test tool', () => {
  const notices = readFileSync('dist/THIRD-PARTY-NOTICES.txt', 'utf8');
  for (const name of ['@actions/core', '@azure/identity', 'handlebars', 'mathjs', 'yup']) {
    expect(notices).toContain(`\n${name} `);
  }
  expect(notices).not.toMatch(/^(jest|eslint|typescript) /m);
});

// Mend a failure with `npm install --package-lock-only --omit-lockfile-registry-resolved`.
test('the lockfile names no registry, and pins every package by its hash', () => {
  const packages = Object.entries(JSON.parse(readFileSync('package-lock.json', 'utf8')).packages).slice(1);
  const names = (isWrong) => packages.filter(([, entry]) => isWrong(entry)).map(([name]) => name);
  expect(names(({ resolved }) => resolved)).toEqual([]);
  expect(names(({ integrity, inBundle }) => !integrity && !inBundle)).toEqual([]);
});

test('the Dockerfile has one base image, on Node 24 and pinned by digest', () => {
  const sources = readFileSync('Dockerfile', 'utf8').match(/(?<=^FROM )(?!base\b)\S+/gm);
  expect(sources).toEqual([expect.stringMatching(/^node:24\.\S+@sha256:[0-9a-f]{64}$/)]);
});
