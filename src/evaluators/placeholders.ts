// `{{item.x}}` and `{{sample.x}}`, as graders and data_mapping write them. They are look-ups: nothing in them is run.
import type { RowInput } from '../model/dataset.ts';
import type { Problem } from '../model/errors.ts';
import type { Subject } from '../model/evaluator.ts';
import { asText, isObject, own, parseJson, type Json } from '../model/json.ts';
import { suggestion } from '../model/suggest.ts';
import { toolCallsOf } from '../model/transcript.ts';
import { needs, structuredCell } from './columns.ts';
import { foundryCalls, foundryMessages, queryText } from './conversation.ts';
import type { Need } from './definition.ts';
import { toolDefinitions } from './evidence.ts';

const PLACEHOLDER = /\{\{([^{}]*)\}\}/g;

const SAMPLE: Record<string, (subject: Subject) => Json | undefined> = {
  output_text: ({ answer }) => answer.text,
  output_json: ({ answer }) => parseJson(answer.text),
  output_items: ({ answer }) => foundryMessages(answer.transcript),
  output_tools: ({ answer }) =>
    toolCallsOf(answer.transcript).map(({ id, name, arguments: args }) => ({
      id,
      type: 'function',
      function: { name, arguments: asText(args) },
    })),
  tool_calls: foundryCalls,
  tool_definitions: toolDefinitions,
};

/** The columns that name a part of the answer, and the fields of `sample` that hold that part. */
const LIVE_FORMS: Record<string, string[]> = {
  response: ['output_text', 'output_json', 'output_items'],
  tool_calls: ['tool_calls', 'output_tools', 'output_items'],
  tool_definitions: ['tool_definitions'],
};

/** Each evaluator gets these whole and in the form that it needs, whichever form data_mapping asks for. */
export const ALWAYS_LIVE = Object.keys(LIVE_FORMS);

interface Reference {
  root: string;
  field: string;
  path: string[];
}

/** Undefined for braces that hold something else, such as an example of JSON in a prompt. */
function parse(inner: string): Reference | undefined {
  // Upstream's custom code finds the answer at item.sample.output_text, and templates copy that.
  const text = inner.trim().replace(/^item\.sample\./, 'sample.');
  const [root = '', field, ...path] = text.split(/[.[\]]+/).filter(Boolean);
  return field !== undefined && /^\w+$/.test(root) ? { root, field, path } : undefined;
}

function referencesIn(templates: string[]): Reference[] {
  return templates.flatMap((text) => [...text.matchAll(PLACEHOLDER)].flatMap(([, inner = '']) => parse(inner) ?? []));
}

function step(value: Json | undefined, key: string): Json | undefined {
  if (Array.isArray(value)) return value[Number(key)];
  return isObject(value) ? own(value, key) : undefined;
}

function lookUp({ root, field, path }: Reference, subject: Subject): Json | undefined {
  if (root === 'sample') return path.reduce(step, own(SAMPLE, field)?.(subject));
  if (path.length === 0) return field === 'query' ? queryText(subject) : own(subject.row, field);
  // A flat column may have a dot in its name.
  return own(subject.row, [field, ...path].join('.')) ?? path.reduce(step, structuredCell(subject.row, field));
}

/**
 * A grader that was written for stored answers means the agent's by `item.response`, and likewise `item.tool_calls`.
 * Each is a column to compare with only where `sample` gives the same thing, and data_mapping does not say otherwise.
 */
export function aboutTheAnswer(templates: string[], mapping: Record<string, string>): string[] {
  const sampled = referencesIn(templates).flatMap(({ root, field }) => (root === 'sample' ? field : []));
  const liveField = (column: string) => {
    const forms = own(LIVE_FORMS, column);
    const isCompared = column === 'tool_definitions' || forms?.some((form) => sampled.includes(form));
    return Object.hasOwn(mapping, column) || !isCompared ? forms?.[0] : undefined;
  };
  return templates.map((template) =>
    template.replace(/\{\{\s*item\.(\w+)(?=\s*\}\}|[.[])/g, (whole, column: string) => {
      const field = liveField(column);
      return field ? `{{sample.${field}` : whole;
    }),
  );
}

export function readsAnswer(templates: string[], mapping: Record<string, string>): boolean {
  return referencesIn(templates).some(({ root, field }) => root === 'sample' || Object.hasOwn(mapping, field));
}

/** The text with its placeholders filled, in one pass. What an answer lacks is blank, so that it is scored all the same. */
export function fill(template: string, subject: Subject): string {
  return template.replace(PLACEHOLDER, (whole, inner: string) => {
    const reference = parse(inner);
    return reference ? asText(lookUp(reference, subject) ?? '') : whole;
  });
}

/** The first value that the templates want from the row and it lacks. */
export function unfilled(templates: string[], subject: Subject): string | undefined {
  const lacking = referencesIn(templates).find((each) => each.root === 'item' && lookUp(each, subject) === undefined);
  return lacking && `The row has no "${[lacking.field, ...lacking.path].join('.')}".`;
}

export function placeholderNeeds(templates: string[]): Need[] {
  return referencesIn(templates)
    .filter(({ root, field }) => root === 'item' && field !== 'query')
    .flatMap(({ field, path }) => (path.length > 0 ? { columns: [field, [field, ...path].join('.')] } : needs(field)));
}

export function readsToolDefinitions(templates: string[]): boolean {
  return referencesIn(templates).some(({ root, field }) => root === 'sample' && field === 'tool_definitions');
}

export function placeholderProblems(templates: string[]): Problem[] {
  const known = Object.keys(SAMPLE).map((field) => `sample.${field}`);
  return referencesIn(templates)
    .filter(({ root, field }) => root !== 'item' && !known.includes(`${root}.${field}`))
    .map(({ root, field }) => ({
      message: `{{${root}.${field}}} names nothing.`,
      remedy: suggestion(`${root}.${field}`, [...known, `item.${field}`], `Use item.COLUMN, ${known.join(', ')}.`),
    }));
}

/** What is wrong with an entry of data_mapping that reads the answer. */
export function mappingProblems(column: string, template: string): Problem[] {
  const problems = placeholderProblems([template]);
  const forms = own(LIVE_FORMS, column);
  if (problems.length > 0 || !forms) return problems;
  const [{ field, path } = { field: '', path: [] }] = referencesIn([template]);
  if (/^\s*\{\{[^{}]*\}\}\s*$/.test(template) && forms.includes(field) && path.length === 0) return [];
  return [
    {
      message: `data_mapping cannot change what "${column}" is: evaluators get the agent's own, whole.`,
      remedy: 'Remove the entry. To score a part of the answer, put its template in a grader.',
    },
  ];
}

/** The row with the columns that data_mapping takes from the answer. */
export function withSampleColumns(subject: Subject, mapping: Record<string, string>): Subject {
  const filled = Object.entries(mapping).map(([column, template]) => [column, fill(template, subject)]);
  if (filled.length === 0) return subject;
  return { ...subject, row: { ...subject.row, ...(Object.fromEntries(filled) as RowInput) } };
}
