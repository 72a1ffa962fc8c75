import type OpenAI from 'openai';
import { FaultError } from '../model/errors.ts';
import { isObject, textIn, type JsonObject } from '../model/json.ts';
import type { Reply, Session } from '../model/target.ts';
import type { Item } from '../model/transcript.ts';
import { tokensOf } from '../model/usage.ts';
import { usageIn } from '../openai/chat.ts';
import { endedBy, exchange, garbled } from '../openai/client.ts';
import { asFault, isContentFiltered } from '../openai/faults.ts';
import { describeError } from '../openai/transport.ts';
import { CallError } from '../scheduler/call-error.ts';
import type { Lane } from '../scheduler/lane.ts';
import { fromWire, toWire } from './items.ts';

export interface Route {
  client: OpenAI;
  lane: Lane;
  agent: { name: string; version: string };
  /** Sent with every request: what pins the version, and the conversation where one is needed. */
  fields: JsonObject;
  /** Whether a request with these items may be sent again when it may already have been acted on. */
  repeatable(items: Item[]): boolean;
}

const NOT_RETRIED = "Not retried, since the agent's tools may have acted. If that is harmless, set retry-side-effects.";

function blockIn({ incomplete_details: details, content_filters: filters }: JsonObject): string | undefined {
  const stopped = isObject(details) && details.reason === 'content_filter';
  const flagged = Array.isArray(filters) && filters.some((filter) => isObject(filter) && filter.blocked === true);
  return stopped || flagged ? 'A content filter stopped the output.' : undefined;
}

/** A response can fail inside an HTTP 200. An incomplete one is an answer all the same: it is what a user would get. */
function checkFinished(body: JsonObject): void {
  if (body.status === 'completed' || body.status === 'incomplete') return;
  const error = isObject(body.error) ? body.error : {};
  const code = textIn(error.code);
  const status = code === undefined || /server_error|rate_limit|timeout/.test(code) ? 500 : 400;
  const message = `The response ended as "${textIn(body.status) ?? 'unknown'}". ${describeError(error)}`.trim();
  throw new CallError(message, { status, code, body: error });
}

function checkVersion({ agent_reference: answered }: JsonObject, { name, version }: Route['agent']): void {
  const other = isObject(answered) && answered.name === name ? textIn(answered.version) : undefined;
  if (other === undefined || other === version) return;
  throw new FaultError({ kind: 'service', message: `Version ${other} of ${name} answered in place of ${version}.` });
}

/** One conversation over the Responses protocol. A retry repeats one request, since the service holds those before it. */
export function respondVia(route: Route): Session['send'] {
  let previous: string | undefined;

  async function attempt(items: Item[], signal: AbortSignal) {
    const request = { input: toWire(items), ...route.fields, previous_response_id: previous };
    const { body, reply } = await exchange(route.client.post('/responses', { body: request, ...endedBy(signal) }));
    const blocked = blockIn(body);
    if (!('status' in body)) throw garbled('it is not a response.');
    if (blocked === undefined) checkFinished(body);
    checkVersion(body, route.agent);
    // A conversation holds the history itself, and the service refuses both at once.
    if (!route.fields.conversation) previous = textIn(body.id);
    const usage = usageIn(body.usage);
    const output = Array.isArray(body.output) ? body.output : [];
    const value: Reply = { items: fromWire(output), blocked, usage, latencyMs: reply.elapsedMs };
    return { value, headers: reply.headers, tokens: tokensOf(usage) };
  }

  return async (items) => {
    const repeatable = route.repeatable(items);
    try {
      return await route.lane.call((signal) => attempt(items, signal), { repeatable });
    } catch (error) {
      if (isContentFiltered(error)) return { items: [], blocked: error.message, latencyMs: 0 };
      const cause = asFault(error, 'agent');
      const uncertain = error instanceof CallError && !error.details.unsent && (error.details.status ?? 500) >= 500;
      if (cause instanceof FaultError && uncertain && !repeatable) cause.fault.remedy = NOT_RETRIED;
      throw cause;
    }
  };
}
