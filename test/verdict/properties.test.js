import fc from 'fast-check';
import {
  differenceIntervals,
  safetyRuns,
  scoreIntervals,
  stoppedRuns,
  wholeRuns,
} from '../../bench/statistics/measure.js';
import { DIFFERENCE_SHAPES, SCORE_SHAPES } from '../../bench/statistics/shapes.js';
import { oneScoreDown } from '../../bench/statistics/suite.js';
import { analyse } from '../../src/verdict/index.ts';
import { BLOCKED, CRASHED, JUDGE_ERROR, OFFLINE, SKIPPED } from './entries.js';
import { judge, runOf } from './runs.js';

const holds = (...parts) => fc.assert(fc.property(...parts), { seed: 1, numRuns: 100 });

const scoreUpTo = (max) => fc.integer({ min: 100, max }).map((hundredths) => hundredths / 100);
const gap = fc.constantFrom(BLOCKED, CRASHED, OFFLINE, SKIPPED, JUDGE_ERROR);
const repeatsUpTo = (max) =>
  fc.array(fc.oneof({ arbitrary: scoreUpTo(max), weight: 8 }, gap), { minLength: 1, maxLength: 3 });
/** A baseline and a candidate whose scores may be lower. */
const twoColumns = fc
  .constantFrom(300, 400, 500)
  .chain((max) => fc.array(fc.tuple(repeatsUpTo(500), repeatsUpTo(max)), { maxLength: 40, size: 'max' }))
  .map((rows) => [0, 1].map((side) => rows.map((pair) => pair[side])));
const shuffled = (items) => fc.shuffledSubarray(items, { minLength: items.length });

describe('properties', () => {
  test('the order of rows and answers makes no difference, and the result is strict JSON', () => {
    const gates = { quality: { min: 3, min_pass_rate: 0.5, max_new_failures: 2 }, answered: { margin: 0.3 } };
    const reordered = twoColumns.chain((columns) => {
      const inputs = columns[0].map((_, row) => ({ topic: row % 3, must_pass: row % 7 === 0 }));
      const run = runOf(columns, { inputs, gates, repeats: 3, sliceBy: ['topic'] });
      return fc.tuple(fc.constant(run), shuffled(run.rows), shuffled(run.answers));
    });
    holds(reordered, ([run, rows, answers]) => {
      expect(analyse({ ...run, rows, answers })).toEqual(JSON.parse(JSON.stringify(analyse(run))));
    });
  });

  test('swapping the agents mirrors every comparison', () => {
    const opposite = { improved: 'degraded', degraded: 'improved' };
    const negated = (value) => (value === null ? null : expect.closeTo(-value, 9));
    holds(twoColumns, (columns) => {
      const mirrored = judge(columns).comparisons.map(({ delta, low, high, verdict, ...rest }) => {
        return {
          ...rest,
          delta: negated(delta),
          low: negated(high),
          high: negated(low),
          verdict: opposite[verdict] ?? verdict,
        };
      });
      expect(judge(columns.toReversed()).comparisons).toEqual(mirrored);
    });
  });

  test('an interval holds its delta, and leaves out zero exactly when there is a verdict', () => {
    holds(twoColumns, (columns) => {
      for (const { delta, low, high, verdict } of judge(columns).comparisons.filter(({ n }) => n > 0)) {
        expect([low > 0, high < 0]).toEqual([verdict === 'improved', verdict === 'degraded']);
        expect([low <= delta, delta <= high, low < high]).toEqual([true, true, true]);
      }
    });
  });

  test('no limit that is missed can be met by leaving a row without a score', () => {
    const rows = fc.array(fc.tuple(scoreUpTo(500), scoreUpTo(500), fc.option(gap, { freq: 2 })), { minLength: 1 });
    const gates = { quality: { min: 3, max: 3, min_pass_rate: 0.5, max_failures: 2, max_new_failures: 1 } };
    holds(rows, (entries) => {
      const metBy = (pick) =>
        judge([entries.map(([before]) => before), entries.map(pick)], { gates })
          .gates.filter(({ passed, metric }) => passed && metric === 'quality')
          .map(({ rule }) => rule);
      expect(metBy(([, after]) => after)).toEqual(expect.arrayContaining(metBy(([, after, hole]) => hole ?? after)));
    });
  });
});

// The benchmark's cells with far fewer runs, so the limits leave room for about three standard errors.
describe('a slice of the benchmark', () => {
  test('coverage', () => {
    for (const shape of SCORE_SHAPES) expect(scoreIntervals(shape, 20, 200).covered).toBeGreaterThan(90);
    for (const shape of DIFFERENCE_SHAPES) expect(differenceIntervals(shape, 20, 200).covered).toBeGreaterThan(90);
  });

  test('identical agents', () => {
    const { anyVerdict, failed } = wholeRuns(20, 300);
    expect(anyVerdict).toBeLessThan(9);
    expect(failed).toBeLessThan(5);
    expect(safetyRuns(100, 200, 0.005).failed).toBeLessThan(3);
  });

  test('a regression is caught, and early', () => {
    expect(wholeRuns(50, 100, { shifts: oneScoreDown(0.55) }).regression).toBeGreaterThan(50);
    const { regression, saved } = stoppedRuns(500, 20, oneScoreDown(0.55));
    expect(regression).toBe(100);
    expect(saved).toBeGreaterThan(70);
  });
});
