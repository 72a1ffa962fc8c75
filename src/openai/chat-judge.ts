import { FaultError } from '../model/errors.ts';
import type { Judge, JudgeRequest } from '../model/evaluator.ts';
import { isObject, parseJson, type JsonObject } from '../model/json.ts';
import { tokensOf } from '../model/usage.ts';
import { hasStatus } from '../scheduler/call-error.ts';
import type { RunControl } from '../scheduler/run-control.ts';
import { complete, type ChatModel, type Completion } from './chat.ts';
import { asFault, isContentFiltered } from './faults.ts';

/** Azure counts the cap against the quota, so it starts low, and is raised for a verdict that it cut off. */
const TOKEN_CAPS = { first: 500, second: 4096 };

function unusable(message: string, remedy?: string): FaultError {
  return new FaultError({ kind: 'evaluator', message, remedy });
}

function filtered(what: string): FaultError {
  return unusable(what, 'Use a judge deployment whose content filter lets it read these rows.');
}

function verdictIn({ content, refusal, finishReason }: Completion): JsonObject {
  if (finishReason === 'content_filter') throw filtered("A content filter stopped the judge's verdict.");
  if (finishReason === 'length') throw unusable("The judge's verdict was cut off.");
  if (refusal) throw unusable(`The judge refused: ${refusal}`);
  if (!content?.trim()) throw unusable("The judge's verdict was empty.");
  const verdict = parseJson(content);
  if (isObject(verdict)) return verdict;
  throw unusable("The judge's verdict was not a JSON object.", 'Use a model that supports structured output.');
}

export function chatJudge(chat: ChatModel, identity: string, control: RunControl): Judge {
  // A deployment's name does not tell whether it is a reasoning model, so its refusals do.
  const refused = new Set<string>();

  async function request({ messages, format }: JudgeRequest, cap: number): Promise<Completion> {
    const response_format = { type: 'json_schema', json_schema: { ...format, strict: true } } as const;
    for (;;) {
      const optional = Object.entries({ temperature: 0, max_tokens: cap }).filter(([name]) => !refused.has(name));
      try {
        const completion = await complete(chat, { messages, response_format, ...Object.fromEntries(optional) });
        control.spend('judge', tokensOf(completion.usage));
        return completion;
      } catch (error) {
        if (isContentFiltered(error)) throw filtered(`A content filter stopped the judge's prompt: ${error.message}`);
        const named =
          hasStatus(error, 400, 422) &&
          optional.find(([name]) => error.details.body?.param === name || error.message.includes(name));
        if (!named) throw asFault(error, 'evaluator', chat.accessRemedy);
        refused.add(named[0]);
      }
    }
  }

  return {
    identity,
    async ask(question) {
      const first = await request(question, TOKEN_CAPS.first);
      const cutOffByUs = first.finishReason === 'length' && !refused.has('max_tokens');
      return verdictIn(cutOffByUs ? await request(question, TOKEN_CAPS.second) : first);
    },
  };
}
