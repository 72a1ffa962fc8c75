import { MIN_ROWS } from './comparison.ts';
import { tQuantile, zQuantile } from './distributions.ts';

const POWER = 0.8;

/** The smallest true change that n rows catch four times in five. `sd` is the spread of the rows' differences. */
export function detectableEffect(sd: number, n: number, alpha: number): number {
  return ((tQuantile(1 - alpha / 2, n - 1) + tQuantile(POWER, n - 1)) * sd) / Math.sqrt(n);
}

/** The rows that catch a true change four times in five (Guenther's approximation). */
export function rowsToDetect(sd: number, effect: number, alpha: number): number {
  const critical = zQuantile(1 - alpha / 2);
  return Math.max(MIN_ROWS, Math.ceil((((critical + zQuantile(POWER)) * sd) / effect) ** 2 + critical ** 2 / 2));
}
