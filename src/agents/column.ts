import type { Dataset, RowInput } from '../model/dataset.ts';
import { InputError } from '../model/errors.ts';
import { asText, isObject, parseJson, type Json, type JsonObject } from '../model/json.ts';
import { userMessage, type Item } from '../model/transcript.ts';
import type { RecordedSource } from './source.ts';

const MOST_LINES_NAMED = 10;

function decoded(value: Json | undefined): Json | undefined {
  return typeof value === 'string' ? (parseJson(value) ?? value) : value;
}

/** Reads Foundry's form of a call, and OpenAI's, which nests it under `function`. */
function callIn(written: Json, id: Json | undefined): Item {
  const outer = isObject(written) ? written : { name: written };
  const call = isObject(outer.function) ? outer.function : outer;
  return {
    type: 'tool_call',
    id: asText(outer.tool_call_id ?? outer.id ?? id ?? ''),
    kind: 'function',
    name: asText(call.name ?? ''),
    arguments: decoded(call.arguments) ?? {},
  };
}

function callsIn(value: Json | undefined): Item[] {
  const calls = decoded(value) ?? [];
  return (Array.isArray(calls) ? calls : [calls]).map((call, index) => callIn(call, `call_${index + 1}`));
}

function itemsIn({ role, content, tool_call_id: id, tool_calls: calls }: JsonObject): Item[] {
  const items = (Array.isArray(content) ? content : content ? [content] : []).flatMap((part): Item[] => {
    const fields = isObject(part) ? part : { text: part };
    if (role === 'tool')
      return [{ type: 'tool_result', id: asText(id ?? ''), output: fields.tool_result ?? fields.text ?? part }];
    if (role !== 'assistant') return [];
    if (fields.type === 'tool_call') return [callIn(fields, id)];
    return fields.text === undefined ? [] : [{ type: 'message', role, text: asText(fields.text) }];
  });
  return [...items, ...callsIn(calls)];
}

/** A stored answer is text, or messages in the form that Foundry's evaluators take. */
function transcriptIn(input: RowInput, column: string): Item[] {
  const value = input[column] ?? '';
  const laterTurns = (input.turns ?? []).slice(1).map(userMessage);
  const messages = Array.isArray(value) ? value.filter(isObject).filter(({ role }) => typeof role === 'string') : [];
  if (messages.length > 0) {
    return [
      ...laterTurns,
      ...messages.slice(messages.findLastIndex(({ role }) => role === 'user') + 1).flatMap(itemsIn),
    ];
  }
  // The standard pair of columns describes one answer. With any other column, whose calls they are is unknown.
  const calls = column.toLowerCase() === 'response' ? callsIn(input.tool_calls) : [];
  return [...laterTurns, ...calls, { type: 'message', role: 'assistant', text: asText(value) }];
}

export function columnSource(column: string, { rows, path }: Dataset): RecordedSource {
  const lacking = rows.filter(({ input }) => (input[column] ?? null) === null).map(({ line }) => line);
  if (lacking.length > 0) {
    const more = lacking.length > MOST_LINES_NAMED ? ` and ${lacking.length - MOST_LINES_NAMED} more` : '';
    const where =
      lacking.length > 1 ? `the rows on lines ${lacking.slice(0, MOST_LINES_NAMED).join(', ')}${more}` : 'this row';
    const message = `column=${column} has no answer for ${where}.`;
    throw new InputError({ file: path, line: lacking[0], message, remedy: 'Fill it in, or remove the row.' });
  }
  return {
    live: false,
    info: { id: `column=${column}`, kind: 'column' },
    profile: { tools: [] },
    recall: ({ input }) => ({ outcome: { status: 'answered', transcript: transcriptIn(input, column) } }),
  };
}
