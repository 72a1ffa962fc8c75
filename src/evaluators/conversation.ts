// An answer and what led to it, in the forms that evaluators take.
import type { Subject } from '../model/evaluator.ts';
import { isObject, type JsonObject } from '../model/json.ts';
import { lastTurnStart, openingOf, toolCallsOf, type Item, type Message, type ToolCall } from '../model/transcript.ts';

function isMessage(item: Item): item is Message {
  return item.type === 'message';
}

/** All that was said up to the user's last message. */
export function historyOf({ row, answer: { transcript } }: Subject): Message[] {
  return [...openingOf(row), ...transcript.slice(0, lastTurnStart(transcript)).filter(isMessage)];
}

/** A lone question as it is, and a longer history with its speakers. */
export function queryText(subject: Subject): string {
  const history = historyOf(subject);
  return history.map(({ role, text }) => (history.length === 1 ? text : `${role}: ${text}`)).join('\n\n');
}

/** What the agent said in every turn, for evaluators to which an early turn matters as much as the last. */
export function everythingSaid({ answer: { transcript, text } }: Subject): string {
  const earlier = transcript.slice(0, lastTurnStart(transcript)).filter(isMessage);
  return [...earlier.filter(({ role }) => role === 'assistant').map((message) => message.text), text].join('\n\n');
}

/** The last answer, after the tool calls of every turn. */
export function responseItems({ answer: { transcript } }: Subject): Item[] {
  const start = lastTurnStart(transcript);
  return transcript.filter((item, index) => index >= start || !isMessage(item));
}

export function instructionsOf({ agent }: Subject): Message[] {
  return agent.instructions ? [{ type: 'message', role: 'system', text: agent.instructions }] : [];
}

function callPart({ id, name, arguments: args }: ToolCall): JsonObject {
  // Foundry takes only an object, and a model can write arguments that are not one.
  return { type: 'tool_call', tool_call_id: id, name, arguments: isObject(args) ? args : args ? { input: args } : {} };
}

export function foundryCalls({ answer }: Subject): JsonObject[] {
  return toolCallsOf(answer.transcript).map(callPart);
}

/** Foundry's transcript form. */
export function foundryMessages(items: Item[]): JsonObject[] {
  return items.flatMap((item): JsonObject[] => {
    switch (item.type) {
      case 'message':
        return item.role === 'system' || item.role === 'developer'
          ? [{ role: 'system', content: item.text }]
          : [{ role: item.role, content: [{ type: 'text', text: item.text }] }];
      case 'tool_call':
        return [{ role: 'assistant', content: [callPart(item)] }];
      case 'tool_result':
        return [{ role: 'tool', tool_call_id: item.id, content: [{ type: 'tool_result', tool_result: item.output }] }];
      default:
        return [];
    }
  });
}

/** The form that our judges read. It has no call ids, so that equal answers are scored once. */
export function plainSteps(items: Item[]): JsonObject[] {
  const names = new Map(toolCallsOf(items).map(({ id, name }) => [id, name]));
  return items.flatMap((item): JsonObject[] => {
    switch (item.type) {
      case 'message':
        return [{ from: item.role, text: item.text }];
      case 'tool_call':
        return [{ call: item.name, arguments: item.arguments }];
      case 'tool_result':
        return [{ result_of: names.get(item.id) ?? 'a tool', output: item.output }];
      default:
        return [];
    }
  });
}
