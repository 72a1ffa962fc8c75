import { InputError } from '../model/errors.ts';
import { own } from '../model/json.ts';
import { remembered } from '../model/memoize.ts';
import type { AgentInfo, Answer, EvaluatorInfo, ResultRow, Results, Score } from '../model/results.ts';
import type { AgentProfile } from '../model/target.ts';
import type { Recalled, RecordedSource } from './source.ts';

/** A failed run's candidate must not become the baseline by default. */
export function chooseStoredAgent({ agents, status }: Results, file: string, named: string | undefined): AgentInfo {
  const found =
    named === undefined ? (status === 'passed' ? agents.at(-1) : undefined) : agents.find(({ id }) => id === named);
  if (found) return found;
  throw new InputError({
    file,
    message:
      named === undefined
        ? `That run is "${status}", so no agent of it is taken by default.`
        : `That run has no agent ${named}.`,
    remedy: `Name one: ${agents.map(({ id }) => `results=${file}#${id}`).join(' or ')}.`,
  });
}

/** Pairs rows that give an agent the same thing: those with the same id first, then any that are left, in order. */
function matchRows(earlier: ResultRow[], current: ResultRow[]): Map<string, ResultRow> {
  const unclaimed = new Map(earlier.map((row) => [row.id, row]));
  const matches = new Map<string, ResultRow>();
  const claim = (id: string, row: ResultRow | undefined) => {
    if (row && unclaimed.delete(row.id)) matches.set(id, row);
  };
  for (const { id, promptHash } of current) {
    if (unclaimed.get(id)?.promptHash === promptHash) claim(id, unclaimed.get(id));
  }
  const byPrompt = new Map<string, ResultRow[]>();
  for (const row of [...unclaimed.values()].reverse()) remembered(byPrompt, row.promptHash, () => []).push(row);
  for (const { id, promptHash } of current) {
    if (!matches.has(id)) claim(id, byPrompt.get(promptHash)?.pop());
  }
  return matches;
}

function withoutRechecks(score: Score): Score {
  if (score.status !== 'scored') return score;
  const { rechecks, ...rest } = score;
  return rest;
}

export function storedSource(
  { earlier, file, agent, profile }: { earlier: Results; file: string; agent: AgentInfo; profile?: AgentProfile },
  rows: ResultRow[],
): RecordedSource {
  const answers = new Map<string, Answer>();
  for (const answer of earlier.answers) {
    // An outage in that run says nothing of the agent, and is no error of this one.
    const usable = answer.agent === agent.id && (answer.error?.kind ?? 'agent') === 'agent';
    if (usable) answers.set(`${answer.repeat} ${answer.row}`, answer);
  }
  const matches = matchRows(earlier.rows, rows);
  const metricsByIdentity = new Map(
    earlier.evaluators.map(({ name, identity }) => [
      `${name} ${identity}`,
      earlier.metrics.filter(({ evaluator, tie }) => evaluator === name && tie === undefined),
    ]),
  );
  const metricsOf = ({ name, identity }: EvaluatorInfo) => metricsByIdentity.get(`${name} ${identity}`) ?? [];

  function recall(row: ResultRow, repeat: number): Recalled | undefined {
    const match = matches.get(row.id);
    const answer = match && answers.get(`${repeat} ${match.id}`);
    if (!answer) return undefined;
    // Latency is left behind: another day's load would read as a change.
    const { status, transcript, blockReason, error, usage } = answer;
    return {
      outcome: { status, transcript, blockReason, error, usage },
      scoresBy(evaluator) {
        if (match.hash !== row.hash) return undefined;
        // By position, since a metric's name depends on what else is in the run.
        const before = metricsOf(evaluator).map(({ name }) => own(answer.scores, name));
        const entries = evaluator.metrics.flatMap(({ name }, index) => {
          const score = before[index];
          return score && score.status !== 'error' ? [[name, withoutRechecks(score)] as const] : [];
        });
        return entries.length === evaluator.metrics.length ? Object.fromEntries(entries) : undefined;
      },
    };
  }

  const { id, role, sameAs, portalUrls, ...described } = agent;
  return {
    live: false,
    info: { id: sameAs ?? id, ...described, storedIn: file },
    profile,
    recall,
    wasScoredBy: (evaluator) => metricsOf(evaluator).length > 0,
  };
}
