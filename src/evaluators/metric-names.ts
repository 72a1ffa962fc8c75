import { RUN_MEASURES } from '../model/analysis.ts';
import { lastSegment, type DraftMetric } from './definition.ts';

interface Owner {
  name: string;
  metrics: DraftMetric[];
}

/**
 * The run-wide name of each evaluator's metrics. They are qualified only where they collide, and a part of a
 * multi-metric evaluator gives way first, so that adding one does not rename a metric that a gate names.
 */
export function metricNamer(owners: Owner[]): (owner: Owner, metric: string) => string {
  const claims = (metric: string, among: Owner[]) =>
    among.filter(({ metrics }) => metrics.some(({ name }) => name === metric)).length;
  const single = owners.filter(({ metrics }) => metrics.length === 1);
  return ({ name, metrics }, metric) => {
    const reserved = RUN_MEASURES.some((measure) => measure === metric);
    if (!reserved && claims(metric, metrics.length === 1 ? single : owners) === 1) return metric;
    if (metrics.length > 1) return `${lastSegment(name)}.${metric}`;
    return name === metric ? `custom.${name}` : name;
  };
}
