import { MIN_ROWS, type Contrast } from './comparison.ts';
import { intervalOf } from './interval.ts';

/** The smallest and largest loss that the rows leave open. Without a direction, any change is a loss. */
export function lossRange({ differences, bounds, better }: Contrast, alpha: number) {
  const interval = intervalOf(differences, bounds, alpha);
  if (!interval) return undefined;
  const { low, high } = interval;
  if (better === 'higher') return { least: -high, worst: -low };
  if (better === 'lower') return { least: low, worst: high };
  return { least: Math.max(low, -high, 0), worst: Math.max(-low, high) };
}

/** Non-inferiority. The margin is in the unit of the differences. Every margin must hold, so none is corrected. */
export function withinMargin(contrast: Contrast, margin: number, alpha: number): boolean {
  const loss = lossRange(contrast, alpha);
  return contrast.differences.n >= MIN_ROWS && loss !== undefined && loss.worst < margin;
}
