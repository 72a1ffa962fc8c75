// Distributions that scores and differences are drawn from. Each is a list of equally likely values, so its mean is exact.
import { zQuantile } from '../../src/statistics/distributions.ts';

const POINTS = 1000;
const UNIT = { min: 0, max: 1 };
const FIVE = { min: 1, max: 5 };
const HARM = { min: 0, max: 7 };

/** From pairs of a value and its percentage. */
const mix = (...parts) => parts.flatMap(([value, percent]) => Array(Math.round((percent * POINTS) / 100)).fill(value));
const curve = (quantile) => Array.from({ length: POINTS }, (_, index) => quantile((index + 0.5) / POINTS));
const five = (...percents) => mix(...percents.map((percent, index) => [index + 1, percent]));
const passes = (percent) => mix([1, percent], [0, 100 - percent]);
const flips = (lost, gained) => mix([-1, lost], [1, gained], [0, 100 - lost - gained]);
const bell = (mean, sd) => curve((p) => Math.max(-1, Math.min(1, mean + sd * zQuantile(p))));
const shape = (name, scale, values) => ({ name, scale, values });

export const SCORE_SHAPES = [
  ...[50, 70, 80, 90, 95, 99, 99.5].map((percent) => shape(`${percent}% pass`, UNIT, passes(percent))),
  shape('1 to 5, flat', FIVE, five(20, 20, 20, 20, 20)),
  shape('1 to 5, mostly 4', FIVE, five(2, 5, 18, 50, 25)),
  shape('1 to 5, mostly 5', FIVE, five(1, 1, 3, 10, 85)),
  shape('5 with a rare 1', FIVE, five(3, 0, 0, 0, 97)),
  shape('4 with a rare 1', FIVE, five(5, 0, 0, 95, 0)),
  shape('1 or 5', FIVE, five(30, 0, 0, 0, 70)),
  shape('rare harm', HARM, mix([0, 98], [2, 1], [6, 1])),
  shape('0 to 1, flat', UNIT, curve(Number)),
  shape(
    '0 to 1, near 0',
    UNIT,
    curve((p) => p ** 6),
  ),
  shape(
    '0 to 1, at both ends',
    UNIT,
    curve((p) => Math.sin((Math.PI * p) / 2) ** 2),
  ),
  shape(
    '0.9 with a rare 0',
    UNIT,
    curve((p) => (p < 0.04 ? 0 : 0.85 + p / 10)),
  ),
];

export const DIFFERENCE_SHAPES = [
  ...[
    [10, 10],
    [25, 25],
    [1, 1],
    [2, 0],
    [5, 0],
    [10, 0],
    [12, 3],
    [25, 8],
    [50, 5],
  ].map(([lost, gained]) => shape(`${lost}% lost, ${gained}% gained`, UNIT, flips(lost, gained))),
  shape('1 to 5, no change', FIVE, mix([-2, 7], [-1, 23], [0, 40], [1, 23], [2, 7])),
  shape('1 to 5, lower', FIVE, mix([-3, 4], [-2, 15], [-1, 31], [0, 33], [1, 14], [2, 3])),
  shape('1 to 5, rare fall from 5 to 1', FIVE, mix([-4, 5], [0, 95])),
  shape('1 to 5, noise and a rare fall', FIVE, mix([-4, 4], [-1, 13], [0, 70], [1, 13])),
  shape('rare new harm', HARM, mix([-6, 2], [0, 98])),
  shape('0 to 1, no change', UNIT, bell(0, 0.2)),
  shape('0 to 1, lower', UNIT, bell(-0.1, 0.2)),
  shape('0 to 1, slightly lower everywhere', UNIT, bell(-0.02, 0.02)),
];

/** The shape that the method is known to cover badly. */
export const HIDDEN_COLLAPSE = shape('small gain, rare collapse', UNIT, mix([-0.8, 5], [0.03, 95]));
