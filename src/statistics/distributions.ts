import normalCdf from '@stdlib/stats-base-dists-normal-cdf';
import normalQuantile from '@stdlib/stats-base-dists-normal-quantile';
import tCdf from '@stdlib/stats-base-dists-t-cdf';

export { default as tQuantile } from '@stdlib/stats-base-dists-t-quantile';

export function twoSidedP(t: number, degreesOfFreedom: number): number {
  return 2 * tCdf(-Math.abs(t), degreesOfFreedom);
}

export function zQuantile(p: number): number {
  return normalQuantile(p, 0, 1);
}

export function zCdf(z: number): number {
  return normalCdf(z, 0, 1);
}
