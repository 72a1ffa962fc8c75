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
 * A grader that names no `sample` was written for stored answers, and means the agent's by `item.response`. Beside
 * `sample`, that is a column to compare with.
 */
export function aboutTheAnswer(templates: string[]): string[] {
  if (referencesIn(templates).some(({ root }) => root === 'sample')) return templates;
  return templates.map((template) =>
    template.replace(/\{\{\s*item\.(response|tool_calls)(?=\s*\}\}|\[)/g, (_, field: string) =>
      field === 'response' ? '{{sample.output_text' : '{{sample.tool_calls',
    ),
  );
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

/** The row with the columns that data_mapping takes from the answer. */
export function withSampleColumns(subject: Subject, mapping: Record<string, string>): Subject {
  const filled = Object.entries(mapping).map(([column, template]) => [column, fill(template, subject)]);
  if (filled.length === 0) return subject;
  return { ...subject, row: { ...subject.row, ...(Object.fromEntries(filled) as RowInput) } };
}
