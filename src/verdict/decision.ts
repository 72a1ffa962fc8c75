import type { Analysis, GateOutcome } from '../model/analysis.ts';
import type { Observations, Results } from '../model/results.ts';
import { ALPHA, earlyLooks, FINAL_ALPHA } from '../statistics/index.ts';
import { compare, type Compared } from './comparisons.ts';
import { lapseDoubts, measurementDoubts, partialDoubts } from './completeness.ts';
import { collapseRule, mustPassRule, regressionRule, safetyRule } from './default-rules.ts';
import { limitRules } from './limits.ts';
import { isDoubt, type Doubt, type Ruling } from './ruling.ts';
import { tabulate, type Table } from './table.ts';

export interface Decision {
  status: Analysis['status'];
  table: Table;
  alpha: number;
  compared: Compared[];
  gates: GateOutcome[];
  doubts: Doubt[];
}

function alphaOf({ run, settings }: Observations): number {
  if (run.stopped?.reason === 'early-stop') return run.stopped.alpha;
  return settings.earlyStop && earlyLooks(run.plannedRows).length > 0 ? FINAL_ALPHA : ALPHA;
}

export function decide(observations: Observations): Decision {
  const table = tabulate(observations);
  const alpha = alphaOf(observations);
  const compared = compare(table, alpha);
  const partial = partialDoubts(observations);
  const judged = partial.length > 0 ? [] : table.candidates.filter(({ measured }) => measured);
  const rulings = judged.flatMap((agent): Ruling[] => [
    ...regressionRule(table, agent, compared),
    ...safetyRule(table, agent),
    ...collapseRule(table, agent),
    ...mustPassRule(table, agent),
    ...limitRules(table, agent, alpha),
  ]);

  const gates = rulings.filter((ruling): ruling is GateOutcome => !isDoubt(ruling));
  const doubts = [
    ...partial,
    ...measurementDoubts(table, observations.settings.maxErrorRate),
    ...judged.flatMap((agent) => lapseDoubts(table, agent, gates)),
    ...rulings.filter(isDoubt),
  ];
  const unlessFailed = doubts.length > 0 ? 'incomplete' : 'passed';
  return {
    status: gates.some(({ passed }) => !passed) ? 'failed' : unlessFailed,
    table,
    alpha,
    compared,
    gates,
    doubts,
  };
}

export function exitCode({ run, settings, status, incomplete }: Results): 0 | 1 | 3 {
  if (run.shard) return run.stopped ? 3 : 0;
  if (status === 'failed' && settings.failOn !== 'never') return 1;
  return status === 'incomplete' || incomplete.length > 0 ? 3 : 0;
}
