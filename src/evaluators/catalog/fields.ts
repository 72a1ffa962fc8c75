// Fills the fields of a catalog entry's data schema from a row and its answer.
import type { CatalogEntry } from '../../model/catalog.ts';
import type { Prepared, Subject } from '../../model/evaluator.ts';
import { asText, isObject, own, parseJson, type Json, type JsonObject } from '../../model/json.ts';
import { openingOf, toolCallsOf, type Item } from '../../model/transcript.ts';
import { cell, needs } from '../columns.ts';
import {
  everythingSaid,
  foundryCalls,
  foundryMessages,
  historyOf,
  instructionsOf,
  queryText,
  responseItems,
} from '../conversation.ts';
import type { Need, Setup } from '../definition.ts';
import {
  anyAgentSearches,
  groundingContext,
  retrievalContext,
  toolDefinitions,
  unlessAgentSupplies,
} from '../evidence.ts';
import { propertiesOf, requiredOf, textsOf } from '../parameters.ts';
import type { Builtin, ResponseForm } from './builtins.ts';

export type Request = { fields: JsonObject; level?: 'conversation' };

export interface Mapping {
  needs: Need[];
  readsAgent: boolean;
  /** Whether a search that was not made is skipped, where the row's context could stand in for it. */
  skipsUnsearched?: boolean;
  prepare: (subject: Subject) => Prepared<Request>;
}

/** Fields that come from the run, never from a column of the same name alone. */
const FROM_RUN = ['query', 'response', 'messages', 'actions', 'tool_calls', 'tool_definitions', 'context'];

/** Foundry's models refuse an empty response, and an error would hide that the agent said nothing. */
const NO_ANSWER = '(no answer)';

const REFUSED_TOOLS = /^(bing_|web_search|code_interpreter|openapi|browser_automation)/;

function optionsOf(schema: Json | undefined): JsonObject[] {
  return isObject(schema) ? [schema.anyOf ?? schema.oneOf].flat().filter(isObject) : [];
}

function accepts(schema: Json | undefined, type: string): boolean {
  const options = optionsOf(schema);
  if (options.length > 0) return options.some((option) => accepts(option, type));
  return !isObject(schema) || schema.type === undefined || textsOf(schema.type).includes(type);
}

/** A list where the schema wants text, and the reverse. */
function fitted(value: Json, schema: Json | undefined): Json {
  if (typeof value === 'string') return accepts(schema, 'string') ? value : (parseJson(value) ?? value);
  const types = Array.isArray(value) ? ['array'] : typeof value === 'number' ? ['number', 'integer'] : [typeof value];
  return types.some((type) => accepts(schema, type)) ? value : asText(value);
}

function formOf({ categories, definition }: CatalogEntry): ResponseForm {
  const { response, query } = propertiesOf(definition.data_schema);
  const declared = response ?? query;
  if (!accepts(declared, 'string')) return 'items';
  if (categories.includes('safety')) return 'all-text';
  return categories.includes('agents') && declared !== undefined && accepts(declared, 'array') ? 'items' : 'text';
}

function withAnswer(subject: Subject): Subject {
  const { text, transcript } = subject.answer;
  if (text.trim() !== '') return subject;
  const said = transcript.filter((item) => item.type !== 'message' || item.text.trim() !== '');
  const placeholder: Item = { type: 'message', role: 'assistant', text: NO_ANSWER };
  return { ...subject, answer: { text: NO_ANSWER, transcript: [...said, placeholder] } };
}

function inapplicable({ needsCalls, refusesServerTools }: Builtin, { answer }: Subject): string | undefined {
  const calls = toolCallsOf(answer.transcript);
  if (needsCalls && calls.length === 0) return 'The agent called no tool.';
  const refused = refusesServerTools && calls.find(({ kind }) => REFUSED_TOOLS.test(kind));
  return refused ? `Foundry cannot judge ${refused.kind} calls with this evaluator. judge.tool_use can.` : undefined;
}

/** For code that reads the row itself. Upstream's users find the answer at item["sample"]["output_text"]. */
export function codeMapping(schema: JsonObject = {}): Mapping {
  const columns = [...requiredOf(schema), ...requiredOf(propertiesOf(schema).item)];
  return {
    needs: needs(...columns.filter((name) => ![...FROM_RUN, 'item', 'sample'].includes(name) || name === 'context')),
    readsAgent: columns.includes('tool_definitions'),
    prepare(subject) {
      const { row, answer } = subject;
      const calls = foundryCalls(subject);
      const fields = {
        ...row,
        query: row.query ?? queryText(subject),
        response: answer.text,
        sample: { output_text: answer.text },
        ...((calls.length > 0 || 'tool_calls' in row || columns.includes('tool_calls')) && { tool_calls: calls }),
        ...(columns.includes('tool_definitions') && { tool_definitions: toolDefinitions(subject) }),
      };
      return { input: { fields } };
    },
  };
}

export function schemaMapping(
  entry: CatalogEntry,
  known: Builtin | undefined,
  setup: Setup,
  byModel: boolean,
): Mapping {
  const schema = entry.definition.data_schema;
  const properties = propertiesOf(schema);
  const options = optionsOf(schema).map(requiredOf);
  // Any one set of fields will do. The sets with `messages` are for conversations, which are handled apart.
  const turnOptions = options.filter((option) => !option.includes('messages'));
  const sets = (turnOptions.length > 0 ? turnOptions : options.length > 0 ? options : [[]]).map((option) => [
    ...requiredOf(schema),
    ...option,
  ]);
  const always = (sets[0] ?? []).filter((field) => sets.every((set) => set.includes(field)));
  const declared = [...new Set([...Object.keys(properties), ...sets.flat()])];
  const form = known?.form ?? formOf(entry);
  const grounded = entry.name === 'builtin.groundedness';
  const agentsSearch = anyAgentSearches(setup);
  // An evaluator that declares its fields, and not the answer among them, is judging the search.
  const judgesSearch = declared.length > 0 && !declared.includes('response');
  const level = setup.parameters.evaluation_level;
  const levels = entry.supported_evaluation_levels ?? ['turn'];
  const takesConversations = levels.includes('conversation') && declared.includes('messages');

  function asConversation({ row }: Subject): boolean {
    if (level !== undefined || !levels.includes('turn')) return takesConversations && level !== 'turn';
    // At that level groundedness would not see the row's context.
    return takesConversations && row.turns !== undefined && !grounded;
  }

  function valueOf(field: string, subject: Subject): Prepared<Json> {
    const items = form === 'items' && accepts(own(properties, field), 'array');
    switch (field) {
      case 'query':
        return {
          input: items ? foundryMessages([...instructionsOf(subject), ...historyOf(subject)]) : queryText(subject),
        };
      case 'response':
        if (items) return { input: foundryMessages(responseItems(subject)) };
        return { input: form === 'all-text' ? everythingSaid(subject) : subject.answer.text };
      case 'actions':
        return { input: foundryMessages(responseItems(subject)) };
      case 'messages':
        return {
          input: foundryMessages([...instructionsOf(subject), ...openingOf(subject.row), ...subject.answer.transcript]),
        };
      case 'tool_calls':
        return { input: foundryCalls(subject) };
      case 'tool_definitions': {
        const tools = toolDefinitions(subject);
        return tools.length > 0
          ? { input: tools }
          : { skip: 'The agent shows no tool definitions, and the row has no "tool_definitions".' };
      }
      case 'context':
        return judgesSearch ? retrievalContext(subject, agentsSearch) : groundingContext(subject);
      default: {
        const value = cell(subject.row, field);
        return value === undefined ? { skip: `The row has no "${field}".` } : { input: value };
      }
    }
  }

  function fieldsFor(subject: Subject, conversation: boolean): string[] {
    if (conversation) return declared.filter((field) => field !== 'query' && field !== 'response');
    if (declared.length > 0) return declared.filter((field) => field !== 'messages' || sets.flat().includes(field));
    // With no schema to go by, a prompt may name any column.
    return [...new Set(['query', 'response', ...Object.keys(subject.row)])];
  }

  return {
    needs: [
      ...needs(...always.filter((field) => !FROM_RUN.includes(field))),
      ...(always.includes('context') ? [unlessAgentSupplies('context', setup)] : []),
    ],
    readsAgent: form === 'items' || declared.includes('tool_definitions') || declared.includes('messages'),
    skipsUnsearched: agentsSearch && judgesSearch && declared.includes('context'),
    prepare(given) {
      const skip = known && inapplicable(known, given);
      if (skip) return { skip };
      const subject = byModel ? withAnswer(given) : given;
      const conversation = asConversation(subject);
      const values = new Map(fieldsFor(subject, conversation).map((field) => [field, valueOf(field, subject)]));
      const usable = conversation ? [['messages']] : grounded ? [['context']] : sets;
      const lacks = usable.map((set) =>
        set.map((field) => values.get(field)).find((value) => value && 'skip' in value),
      );
      const [lack] = lacks;
      if (lack && 'skip' in lack && lacks.every(Boolean)) return lack;

      const present = [...values].flatMap(([field, value]) => ('input' in value ? [{ field, ...value }] : []));
      const fields = Object.fromEntries(
        present.map(({ field, input }) => [field, fitted(input, own(properties, field))]),
      );
      const basis = present.find((value) => value.basis)?.basis;
      return { input: conversation ? { fields, level: 'conversation' } : { fields }, ...(basis && { basis }) };
    },
  };
}
