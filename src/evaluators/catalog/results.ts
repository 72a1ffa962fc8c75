// A catalog entry's metrics, and Foundry's results read as scores on them.
import type { CatalogMetric, CriterionResult } from '../../model/catalog.ts';
import { own, type JsonObject } from '../../model/json.ts';
import type { Score, Scores } from '../../model/results.ts';
import type { DraftMetric } from '../definition.ts';
import { numberOf } from '../parameters.ts';
import { evaluatorError, meets, passFail, rangeError, scored } from '../scores.ts';

type Scored = Extract<CriterionResult, { status: 'scored' }>;

export interface Reading {
  /** The main metric comes first. */
  metrics: DraftMetric[];
  /** For a main metric that comes without a pass or fail. */
  threshold?: number;
  byVerdict?: boolean;
}

export function metricOf(
  name: string,
  { type, min_value, max_value, desirable_direction }: CatalogMetric,
): DraftMetric {
  const better =
    desirable_direction === 'decrease' ? 'lower' : desirable_direction === 'neutral' ? 'neither' : 'higher';
  if (type === 'boolean' || (type === 'ordinal' && min_value === 0 && max_value === 1)) {
    return { name, better, scale: { min: 0, max: 1 }, binary: true };
  }
  const bounded = typeof min_value === 'number' && typeof max_value === 'number' && min_value < max_value;
  return { name, better, scale: bounded ? { min: min_value, max: max_value } : {} };
}

function scoreOf({ score, passed, reason }: Omit<Scored, 'metric'>, metric: DraftMetric, threshold?: number): Score {
  const good = metric.better === 'lower' ? 0 : 1;
  const value = score ?? (metric.binary && passed !== undefined ? (passed ? good : 1 - good) : undefined);
  if (value === undefined) return evaluatorError(`Foundry gave no score for ${metric.name}.`);
  // Foundry's own pass or fail stands: some evaluators report a threshold that would pass everything.
  const verdict = passed ?? meets(value, metric.binary ? good : threshold, metric.better);
  return rangeError('Foundry', value, metric.scale) ?? scored(value, verdict, reason);
}

function read(result: CriterionResult, metric: DraftMetric, { metrics, threshold, byVerdict }: Reading): Score {
  if (result.status === 'error') return { status: 'error', error: result.error };
  if (result.status === 'skipped')
    return { status: 'skipped', reason: result.reason ?? 'Foundry found it not applicable.' };
  if (!byVerdict) return scoreOf(result, metric, metric === metrics[0] ? threshold : undefined);
  if (result.passed === undefined) return evaluatorError(`Foundry gave no pass or fail for ${metric.name}.`);
  return passFail(result.passed, result.reason);
}

/** A metric that has no result of its own may be among the details of the main one. */
function fromDetails(details: JsonObject | undefined, metric: DraftMetric): Score {
  const detail = own(details, `${metric.name}_score`) ?? own(details, metric.name);
  const score = typeof detail === 'boolean' ? Number(detail) : numberOf(detail);
  if (score === undefined) return { status: 'skipped', reason: "Foundry reported only the evaluator's main metric." };
  return scoreOf({ status: 'scored', score }, metric);
}

export function readResults(results: CriterionResult[], reading: Reading): Scores {
  const { metrics } = reading;
  const resultFor = ({ name }: DraftMetric) => results.find(({ metric }) => metric === name);
  // The main result may go by the criterion's name, or by none.
  const main =
    (metrics[0] && resultFor(metrics[0])) ?? results.find(({ metric }) => metrics.every(({ name }) => name !== metric));
  return Object.fromEntries(
    metrics.map((metric, index): [string, Score] => {
      const result = resultFor(metric) ?? (index === 0 || main?.status !== 'scored' ? main : undefined);
      if (result) return [metric.name, read(result, metric, reading)];
      if (main?.status === 'scored') return [metric.name, fromDetails(main.properties, metric)];
      return [metric.name, evaluatorError(`Foundry gave no result for ${metric.name}.`)];
    }),
  );
}
