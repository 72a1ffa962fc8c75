// Secrets are masked on the way out, not on the way in: evaluators must judge what the agent really said.
import type { Outcome } from '../agents/source.ts';
import type { Score } from '../model/results.ts';
import type { Secrets } from '../model/secrets.ts';

/** Fields that hold our own words. An agent's variable may well have a value such as "assistant". */
const STRUCTURE = new Set(['type', 'role', 'kind', 'status', 'id']);
/** Fields whose shape an agent or its tools chose. */
const FOREIGN = new Set(['arguments', 'output', 'data', 'citations']);

function maskFields<T extends object>(value: T, secrets: Secrets): T {
  let masked = value;
  for (const key in value) {
    if (STRUCTURE.has(key) || key === 'transcript') continue;
    const field: unknown = value[key];
    const safe = key === 'error' && field ? maskFields(field, secrets) : secrets.maskAll(field, FOREIGN.has(key));
    if (safe !== field) masked = { ...masked, [key]: safe };
  }
  return masked;
}

/** The outcome itself when it holds no secret. */
export function maskOutcome<T extends Outcome>(outcome: T, secrets: Secrets): T {
  const masked = maskFields(outcome, secrets);
  const transcript = outcome.transcript?.map((item) => maskFields(item, secrets));
  return transcript?.some((item, index) => item !== outcome.transcript?.[index]) ? { ...masked, transcript } : masked;
}

export function maskScore(score: Score, secrets: Secrets): Score {
  return maskFields(score, secrets);
}
