import type { Dataset, RowInput } from '../model/dataset.ts';
import { InputError } from '../model/errors.ts';
import { asText, decoded, isObject, parseJson, type Json, type JsonObject } from '../model/json.ts';
import { toolCallsOf, userMessage, type Item } from '../model/transcript.ts';
import type { RecordedSource } from './source.ts';

const MOST_LINES_NAMED = 10;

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
  const calls = decoded(value) || [];
  return (Array.isArray(calls) ? calls : [calls]).map((call, index) => callIn(call, `call_${index + 1}`));
}

function itemsIn(message: JsonObject): Item[] {
  const { type, role, content, tool_calls: calls } = message;
  const id = message.tool_call_id ?? message.call_id;
  if (type === 'function_call') return [callIn({ ...message, tool_call_id: id }, id)];
  if (type === 'function_call_output')
    return [{ type: 'tool_result', id: asText(id ?? ''), output: message.output ?? null }];
  const items = (Array.isArray(content) ? content : content ? [content] : []).flatMap((part): Item[] => {
    const fields = isObject(part) ? part : { text: part };
    if (role === 'tool')
      return [{ type: 'tool_result', id: asText(id ?? ''), output: fields.tool_result ?? fields.text ?? part }];
    if (role !== 'assistant' && role !== 'user') return [];
    if (fields.type === 'tool_call') return [callIn(fields, id)];
    return fields.text === undefined ? [] : [{ type: 'message', role, text: asText(fields.text) }];
  });
  return [...items, ...callsIn(calls)];
}

const isUsers = ({ role }: JsonObject) => role === 'user';

/** The messages that a cell holds, if any. A table can hold them only as JSON text. */
function messagesIn(cell: Json | undefined): JsonObject[] {
  const value = typeof cell === 'string' && cell.trimStart().startsWith('[') ? parseJson(cell) : cell;
  const objects = [value].flat().filter(isObject);
  // An answer may itself be a list of things that have a role, such as staff.
  const isMessage = ({ role, content, tool_calls: calls }: JsonObject) =>
    (role === 'assistant' || role === 'user') && (content ?? calls) !== undefined;
  return objects.some(isMessage) ? objects : [];
}

function hasAnswer(cell: Json | undefined): boolean {
  return cell !== undefined && cell !== null && messagesIn(cell).at(-1)?.role !== 'user';
}

/** A stored answer is text, or messages: Foundry's evaluators', chat completions' or the Responses protocol's. */
function transcriptIn(input: RowInput, column: string): Item[] {
  const value = input[column] ?? '';
  const messages = messagesIn(value);
  // A row's history is in its query. Its turns are not history: what the agent did in each of them counts.
  const isWhole = input.turns !== undefined && messages.filter(isUsers).length >= input.turns.length;
  const opening = isWhole ? messages.findIndex(isUsers) : messages.findLastIndex(isUsers);
  const laterTurns = isWhole ? [] : (input.turns ?? []).slice(1).map(userMessage);
  const items: Item[] =
    messages.length > 0
      ? messages.slice(opening + 1).flatMap(itemsIn)
      : [{ type: 'message', role: 'assistant', text: asText(value) }];
  const calls = toolCallsOf(items).length === 0 ? callsIn(pairedCalls(input, column)) : [];
  return [...laterTurns, ...calls, ...items];
}

/** The standard pair of columns describes one answer. With any other column, whose calls they are is unknown. */
function pairedCalls(input: RowInput, column: string): Json | undefined {
  return column.toLowerCase() === 'response' ? input.tool_calls : undefined;
}

function recordsCalls(input: RowInput, column: string): boolean {
  return pairedCalls(input, column) !== undefined || messagesIn(input[column]).length > 0;
}

export function columnSource(column: string, { rows, path }: Dataset): RecordedSource {
  const lacking = rows.filter(({ input }) => !hasAnswer(input[column])).map(({ line }) => line);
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
    profile: { tools: [], callsUnknown: !rows.some(({ input }) => recordsCalls(input, column)) },
    recall: ({ input }) => ({ outcome: { status: 'answered', transcript: transcriptIn(input, column) } }),
  };
}
