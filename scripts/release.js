// Makes a release's commit and tags in this checkout, and pushes nothing: node scripts/release.js IMAGE@DIGEST
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';

const PINNED_IMAGE = /^[a-z0-9][a-z0-9._/-]*@sha256:[0-9a-f]{64}$/;
const BUILT_IMAGE = /^( +image: )['"]?Dockerfile['"]?$/m;

const git = (...args) => execFileSync('git', args, { encoding: 'utf8' }).trim();

function refuse(reason) {
  console.error(reason);
  process.exit(1);
}

const [image = ''] = process.argv.slice(2);
const { version } = JSON.parse(readFileSync('package.json', 'utf8'));
const action = readFileSync('action.yml', 'utf8');
const tag = `v${version}`;

if (!PINNED_IMAGE.test(image)) refuse('Give the published image by its digest: NAME@sha256:DIGEST, in lower case.');
if (git('tag', '--list', tag)) refuse(`${tag} is already released. Raise the version in package.json.`);
if (git('status', '--porcelain', '--untracked-files=no')) refuse('The checkout has changes. Commit them first.');
if (!existsSync('dist/main.js')) refuse('There is no bundle. Run `npm run build` first.');
if (!BUILT_IMAGE.test(action)) refuse('action.yml has no `image: Dockerfile` line. Release from a branch.');

// The commit is on no branch, so the bundle never enters a branch's history.
git('switch', '--quiet', '--detach');
writeFileSync('action.yml', action.replace(BUILT_IMAGE, `$1docker://${image}`));
git('add', '--force', 'action.yml', 'dist');
git('commit', '--message', `Release ${tag}`);
git('tag', '--annotate', '--message', `Release ${tag}`, tag);

// Workflows follow the major tag, so a pre-release must not move it.
if (!version.includes('-')) git('tag', '--force', `v${version.split('.')[0]}`);
