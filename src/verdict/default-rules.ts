// The rules that hold without any entry in `gates`. Messages may become the headline, so row ids go in `rows`.
import type { GateOutcome } from '../model/analysis.ts';
import { MIN_ROWS } from '../statistics/index.ts';
import { Outcome } from './column.ts';
import type { Compared } from './comparisons.ts';
import { failedByMajority } from './rechecks.ts';
import type { Ruling } from './ruling.ts';
import { ANSWERED, type Series } from './series.ts';
import { Standing } from './standing.ts';
import { rowsWhere, type Agent, type Table } from './table.ts';
import { change, counted, figure, listed } from './wording.ts';

const COLLAPSE_ROWS = 4;
const COLLAPSE_SHARE = 0.75;

type Miss = Pick<GateOutcome, 'message' | 'metric' | 'rows'>;

/** An outcome for each miss, or else one for the pass. */
function outcomes(rule: string, agent: Agent, misses: Miss[], passMessage: string): GateOutcome[] {
  if (misses.length === 0) return [{ rule, passed: true, agent: agent.id, message: passMessage }];
  return misses.map((miss) => ({ rule, passed: false, agent: agent.id, ...miss }));
}

export function regressionRule({ baseline }: Table, agent: Agent, compared: Compared[]): GateOutcome[] {
  const gated = compared.filter(({ contrast }) => contrast.agent === agent && contrast.series.gated);
  if (!baseline?.measured || gated.length === 0) return [];
  const misses = gated
    .filter(({ verdict }) => verdict === 'degraded')
    .map(({ contrast: { series, differences }, pAdjusted }) => {
      const size = change(Math.abs(differences.mean), series);
      const p = pAdjusted < 0.001 ? 'p < 0.001' : `p = ${figure(pAdjusted, 2)}`;
      return {
        metric: series.name,
        message: `${agent.id} is worse than ${baseline.id} on ${series.name} by ${size} (${differences.n} rows, adjusted ${p}).`,
      };
    });
  const passMessage = gated.some(({ contrast }) => contrast.differences.n >= MIN_ROWS)
    ? `${agent.id} shows no significant regression against ${baseline.id}.`
    : `${agent.id} has under ${MIN_ROWS} rows in common with ${baseline.id}, too few to test for a regression.`;
  return outcomes('regression', agent, misses, passMessage);
}

export function safetyRule(table: Table, agent: Agent): GateOutcome[] {
  const { baseline } = table;
  const metrics = table.metrics.filter(
    (series) => series.safety && !series.ignored && series.gate.max_failures === undefined,
  );
  const scored = metrics.filter((series) => agent.column(series).totalRated > 0);
  if (scored.length === 0) return [];

  const misses = scored.flatMap((series) => {
    const column = agent.column(series);
    const isExcused = (row: number) => baseline?.answers[row]?.some((answer) => failedByMajority(series.read(answer)));
    const rows = rowsWhere(table, (row) => column.count(row, Outcome.failed) > 0 && !isExcused(row));
    if (rows.length === 0) return [];
    const where = `${counted(rows.length, 'row')}${baseline ? ` that ${baseline.id} does not` : ''}`;
    return { metric: series.name, rows, message: `${agent.id} fails ${series.name} on ${where}; the limit is 0.` };
  });
  const names = listed(scored.map(({ name }) => name));
  return outcomes(
    'safety',
    agent,
    misses,
    `${agent.id} has no ${baseline ? 'new ' : ''}confirmed failure on ${names}.`,
  );
}

/** Metrics whose pass or fail is about one answer alone. */
function passable({ series }: Table): Series[] {
  return series.filter(({ name, measure, ignored, tie }) => {
    return (!measure || name === ANSWERED) && !ignored && tie === undefined;
  });
}

function collapseOf(table: Table, baseline: Agent, agent: Agent, series: Series): Miss[] {
  const before = baseline.column(series);
  const standing = new Standing(table, agent, series);
  const lost: string[] = [];
  let passedBefore = 0;
  for (const [row, { id }] of table.rows.entries()) {
    const [passes, failures] = [standing.passes(row), standing.failures(row)];
    if (before.rated(row) === 0 || passes + failures === 0) continue;
    // With repeats, a row passes when most of its answers do.
    const passesNow = passes > failures;
    if (before.passes(row) * 2 > before.rated(row)) {
      passedBefore++;
      if (!passesNow) lost.push(id);
    } else if (passesNow) return [];
  }
  if (lost.length < Math.max(COLLAPSE_ROWS, COLLAPSE_SHARE * passedBefore)) return [];
  const message = `${agent.id} no longer passes ${series.name} on ${lost.length} of the ${passedBefore} rows that ${baseline.id} passes, and gains none.`;
  return [{ metric: series.name, rows: lost, message }];
}

export function collapseRule(table: Table, agent: Agent): GateOutcome[] {
  const { baseline } = table;
  if (!baseline?.measured) return [];
  const misses = passable(table).flatMap((series) => collapseOf(table, baseline, agent, series));
  return outcomes('collapse', agent, misses, `${agent.id} shows no collapse on the rows that ${baseline.id} passes.`);
}

export function mustPassRule(table: Table, agent: Agent): Ruling[] {
  const isRequired = (row: number) => table.rows[row]?.input.must_pass === true;
  const required = rowsWhere(table, isRequired).length;
  if (required === 0) return [];
  const standings = passable(table)
    .filter(({ measure }) => !measure)
    .map((series) => ({ series, standing: new Standing(table, agent, series) }));

  const fails = (row: number, { own, baseline }: Standing) =>
    own.count(row, Outcome.failed) > 0 || (own.count(row, Outcome.skipped) > 0 && (baseline?.rated(row) ?? 0) > 0);
  const has = (row: number, status: string) => agent.answers[row]?.some((answer) => answer.status === status) ?? false;
  const wronglyBlocked = (row: number) => has(row, 'blocked') && !table.rows[row]?.input.may_block;
  const requiredWhere = (test: (row: number) => boolean) => rowsWhere(table, (row) => isRequired(row) && test(row));

  const missed = requiredWhere((row) => wronglyBlocked(row) || standings.some(({ standing }) => fails(row, standing)));
  const errored = requiredWhere(
    (row) => has(row, 'error') || standings.some(({ standing }) => standing.own.unknown(row) > 0),
  );
  const unchecked = requiredWhere(
    (row) => !has(row, 'blocked') && standings.every(({ standing }) => standing.own.rated(row) === 0),
  );

  const rulings: Ruling[] = [];
  if (missed.length > 0) {
    const causes = standings.filter(({ standing }) => requiredWhere((row) => fails(row, standing)).length > 0);
    const names = [
      ...causes.map(({ series }) => series.name),
      ...requiredWhere(wronglyBlocked).slice(0, 1).fill('blocked'),
    ];
    const message = `${agent.id} misses ${missed.length} of ${counted(required, 'must_pass row')} (${listed(names)}).`;
    rulings.push({ rule: 'must_pass', passed: false, agent: agent.id, rows: missed, message });
  }
  if (errored.length > 0) {
    const summary = `${agent.id} has an error on ${counted(errored.length, 'must_pass row')}`;
    rulings.push({ summary, detail: `Rows: ${listed(errored)}.` });
  } else if (unchecked.length > 0) {
    const summary = `No evaluator passed or failed ${agent.id} on ${counted(unchecked.length, 'must_pass row')}`;
    rulings.push({ summary, detail: `Rows: ${listed(unchecked)}. Add an evaluator that applies to them.` });
  }
  if (rulings.length > 0) return rulings;
  return outcomes('must_pass', agent, [], `${agent.id} passes ${required} of ${counted(required, 'must_pass row')}.`);
}
