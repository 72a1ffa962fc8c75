import { execFileSync } from 'node:child_process';

/** End-to-end tests run the bundle, so it must match the source. SKIP_BUILD=1 saves the time for unit tests. */
export default function buildBundle() {
  if (!process.env.SKIP_BUILD) execFileSync(process.execPath, ['scripts/build.js'], { stdio: 'inherit' });
}
