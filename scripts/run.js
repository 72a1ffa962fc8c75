// Runs a script that imports from src, which Node 20 cannot load as it is: node scripts/run.js SCRIPT [ARGUMENTS]
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { build } from 'esbuild';
import { esbuildOptions } from './esbuild-options.js';

const [script] = process.argv.splice(2, 1);
const folder = await mkdtemp(join(tmpdir(), 'agent-verdict-script-'));
try {
  const outfile = join(folder, 'script.mjs');
  await build({ ...esbuildOptions, entryPoints: [script], outfile });
  await import(pathToFileURL(outfile).href);
} finally {
  await rm(folder, { recursive: true });
}
