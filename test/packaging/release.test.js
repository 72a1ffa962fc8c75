import { execFileSync, spawnSync } from 'node:child_process';
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { devNull } from 'node:os';
import { resolve } from 'node:path';
import { parse } from 'yaml';
import { folderWith } from './folder.js';

const IMAGE = `images.example/team/agent-verdict@sha256:${'ab'.repeat(32)}`;
const ACTION = readFileSync('action.yml', 'utf8');

function repository() {
  const cwd = folderWith({ '.gitignore': 'dist/\n', 'action.yml': ACTION });
  // Only PATH is passed on, since a git hook's GIT_DIR would point these commands at the real checkout.
  const options = { cwd, encoding: 'utf8', env: { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: devNull } };
  const git = (...args) => execFileSync('git', args, options).trim();
  git('init', '--initial-branch=main');
  git('config', 'user.name', 'test');
  git('config', 'user.email', 'test@example.com');
  return {
    cwd,
    git,
    release: (image = IMAGE) => spawnSync(process.execPath, [resolve('scripts/release.js'), image], options),
    commitVersion(version) {
      if (git('tag')) git('switch', '--quiet', 'main');
      writeFileSync(`${cwd}/package.json`, JSON.stringify({ version }));
      mkdirSync(`${cwd}/dist`, { recursive: true });
      writeFileSync(`${cwd}/dist/main.js`, `// ${version}`);
      git('add', '.');
      git('commit', '--message', version);
    },
  };
}

test('the tag holds the bundle and the pinned image, and the branch holds neither', () => {
  const { git, release, commitVersion } = repository();
  commitVersion('1.2.0');
  expect(release().status).toBe(0);

  const original = parse(ACTION);
  expect(parse(git('show', 'v1.2.0:action.yml'))).toEqual({
    ...original,
    runs: { ...original.runs, image: `docker://${IMAGE}` },
  });
  expect(git('show', 'v1.2.0:dist/main.js')).toBe('// 1.2.0');
  expect(git('log', '--format=%s', 'main')).toBe('1.2.0');
});

test('the major tag follows releases but not pre-releases', () => {
  const { git, release, commitVersion } = repository();
  for (const version of ['1.2.0', '1.3.0', '1.4.0-rc.1']) {
    commitVersion(version);
    expect(release().status).toBe(0);
  }
  expect(git('show', 'v1:dist/main.js')).toBe('// 1.3.0');
});

test.each([
  ['an image with no digest', () => {}, 'images.example/team/agent-verdict:1.2.0', /digest/],
  ['a version that is released', ({ git }) => git('tag', 'v1.2.0'), IMAGE, /already released/],
  ['uncommitted changes', ({ cwd }) => writeFileSync(`${cwd}/action.yml`, ''), IMAGE, /Commit them/],
  ['a missing bundle', ({ cwd }) => rmSync(`${cwd}/dist/main.js`), IMAGE, /npm run build/],
])('it refuses %s and commits nothing', (_, spoil, image, message) => {
  const checkout = repository();
  checkout.commitVersion('1.2.0');
  spoil(checkout);
  expect(checkout.release(image)).toMatchObject({ status: 1, stderr: expect.stringMatching(message) });
  expect(checkout.git('log', '--all', '--format=%s')).toBe('1.2.0');
});
