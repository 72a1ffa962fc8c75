// Starts the image with buildah the way that `docker run` and GitHub's runner do. It needs root.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chownSync, lstatSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { parse } from 'yaml';

/** The user of a GitHub-hosted runner. */
export const RUNNER = { uid: 1001, gid: 118 };

const buildah = (...args) => execFileSync('buildah', args, { encoding: 'utf8' }).trim();

/** A folder of the runner's user, holding the given texts. */
export function runnerFolder(files = {}) {
  const folder = join(mkdtempSync(join(tmpdir(), 'mount-')), 'folder');
  mkdirSync(folder);
  for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), content);
  for (const name of ['.', ...Object.keys(files)]) chownSync(join(folder, name), RUNNER.uid, RUNNER.gid);
  return folder;
}

export function filesNotOwnedByRunner(folder) {
  return readdirSync(folder, { recursive: true }).filter((name) => {
    const { uid, gid } = lstatSync(join(folder, name));
    return uid !== RUNNER.uid || gid !== RUNNER.gid;
  });
}

/** The runner sets a variable for every declared input, empty when it has no value. Expressions count as empty here. */
function inputVariables(inputs) {
  const declared = Object.entries(parse(readFileSync('action.yml', 'utf8')).inputs);
  const defaults = declared.map(([name, input]) => [name, String(input.default ?? '').replace(/\$\{\{.*\}\}/, '')]);
  return Object.fromEntries(
    [...defaults, ...Object.entries(inputs)].map(([name, value]) => [`INPUT_${name.toUpperCase()}`, value]),
  );
}

function parseOutputs(file) {
  return Object.fromEntries(
    [...file.matchAll(/^(.+)<<(.+)\n([^]*?)\n\2$/gm)].map(([, name, , value]) => [name, value]),
  );
}

export function openImage(image) {
  const { config } = JSON.parse(buildah('inspect', '--type', 'image', image)).OCIv1;
  const container = buildah('from', '--pull-never', image);

  // `buildah run` ignores ENTRYPOINT and CMD, so they are put together here as Docker would.
  async function run({ entrypoint = config.Entrypoint, args = config.Cmd ?? [], mounts = {}, env = {}, flags = [] }) {
    const child = spawn(
      'buildah',
      [
        'run',
        ...flags,
        ...Object.entries(mounts).map(([target, folder]) => `--volume=${folder}:${target}`),
        ...Object.entries(env).map(([name, value]) => `--env=${name}=${value}`),
        ...[container, '--', ...entrypoint, ...args],
      ],
      { stdio: ['ignore', 'pipe', 'pipe'], timeout: 120_000 },
    );
    const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
    return { code, stdout, log: stdout + stderr };
  }

  async function runAsAction(workspace, inputs, env) {
    const commands = runnerFolder({ summary: '', output: '' });
    const result = await run({
      flags: ['--workingdir=/github/workspace'],
      mounts: {
        '/github/workspace': workspace,
        '/github/file_commands': commands,
        '/github/home': runnerFolder(),
        '/github/workflow': runnerFolder({ 'event.json': '{}' }),
      },
      env: {
        CI: 'true',
        HOME: '/github/home',
        GITHUB_ACTIONS: 'true',
        GITHUB_EVENT_NAME: 'push',
        GITHUB_EVENT_PATH: '/github/workflow/event.json',
        GITHUB_WORKSPACE: '/github/workspace',
        GITHUB_STEP_SUMMARY: '/github/file_commands/summary',
        GITHUB_OUTPUT: '/github/file_commands/output',
        ...inputVariables(inputs),
        ...env,
      },
    });
    const read = (name) => readFileSync(join(commands, name), 'utf8');
    return { ...result, summary: read('summary'), outputs: parseOutputs(read('output')) };
  }

  return { config, run, runAsAction };
}
