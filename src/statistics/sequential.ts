import { MIN_ROWS, standardised, type Contrast } from './comparison.ts';
import { zCdf, zQuantile } from './distributions.ts';

// Five early looks and the final one add up to α = 0.05.
const LOOK_PERCENTS = [10, 20, 35, 50, 75];
export const EARLY_ALPHA = 0.002;
export const FINAL_ALPHA = 0.04;

const FUTILE_FROM = 0.5;
const FUTILE_BELOW = 0.1;

/** The row counts at which to look before the end. */
export function earlyLooks(plannedRows: number): number[] {
  return LOOK_PERCENTS.map((percent) => Math.ceil((plannedRows * percent) / 100)).filter((rows) => rows >= MIN_ROWS);
}

/** The chance that the final look finds a regression, given the trend after a fraction of the rows. */
export function chanceOfRegression(zWorse: number, fraction: number, finalAlpha: number): number {
  return zCdf((zWorse - zQuantile(1 - finalAlpha / 2) * Math.sqrt(fraction)) / Math.sqrt(1 - fraction));
}

/** Whether the remaining rows are unlikely to show a regression in any of the gated comparisons. */
export function isFutile(gated: readonly Contrast[], fraction: number): boolean {
  if (fraction < FUTILE_FROM) return false;
  let chance = 0;
  for (const { differences, better } of gated) {
    const zWorse = standardised(differences) * (better === 'higher' ? -1 : 1);
    chance += chanceOfRegression(zWorse, fraction, FINAL_ALPHA / gated.length);
  }
  return chance < FUTILE_BELOW;
}
