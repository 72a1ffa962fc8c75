import type { Dataset } from '../model/dataset.ts';
import type { Problem } from '../model/errors.ts';
import { asText, isObject, own, type Json, type JsonObject } from '../model/json.ts';
import { closest } from '../model/suggest.ts';
import { quote, quoteAll, RowProblem } from './findings.ts';
import type { Document } from './formats/document.ts';
import { parseJsonCell } from './formats/json.ts';
import { matchName } from './names.ts';
import { FIELDS } from './fields.ts';

/** A value of a row. `written` is its form in the file, where that differs from how it prints. */
export interface Cell {
  value: Json;
  written?: string;
}

/** Where a field comes from. */
export interface Source {
  read(row: JsonObject): Cell | undefined;
  /** The columns that it uses up, which are therefore not guessed to be anything else. */
  columns: string[];
}

const PLACEHOLDER = /\{\{([^{}]*)\}\}/;

export function isBlank(value: Json | undefined): value is '' | null | undefined {
  return value === undefined || value === null || (typeof value === 'string' && value.trim() === '');
}

/** Undefined when the row has no such key, and a null value when it has one that is empty. */
export function readPath(row: JsonObject, path: string[], { spellings, isTable }: Document): Cell | undefined {
  let cell: Cell = { value: row };
  for (const step of path) {
    if (cell.value === null) break;
    const container = isTable && typeof cell.value === 'string' ? parseJsonCell(cell.value) : cell.value;
    const isList = Array.isArray(container);
    if (isList ? !/^\d+$/.test(step) : !isObject(container)) return undefined;
    const value = own(container as JsonObject, step);
    if (value === undefined) return undefined;
    const written =
      typeof value === 'string' ? undefined : spellings.get(container as JsonObject, isList ? Number(step) : step);
    cell = { value, written };
  }
  return cell;
}

/** The column and the keys within it that a reference such as `item.meta.tags[0]` names. */
function pathOf(reference: string, columns: Set<string>): string[] | undefined {
  for (const name of new Set([reference.replace(/^item\./, ''), reference])) {
    const whole = matchName(columns, name);
    if (whole !== undefined) return [whole];
    const [first = '', ...rest] = name.replace(/\[(\d+)\]/g, '.$1').split('.');
    const column = matchName(columns, first);
    if (column !== undefined) return [column, ...rest];
  }
  return undefined;
}

/** Text and references in turn, starting and ending with text. A bare name is one reference. */
function partsOf(template: string): string[] {
  const parts = PLACEHOLDER.test(template) ? template.split(PLACEHOLDER) : ['', template, ''];
  return parts.map((part, index) => (index % 2 === 1 ? part.trim() : part));
}

export function referencesOf(template: string): string[] {
  return partsOf(template).filter((_, index) => index % 2 === 1);
}

function templateSource(field: string, parts: string[], paths: string[][], document: Document): Source {
  const columns = paths.map(([column = '']) => column);
  const [only] = paths;
  if (only && paths.length === 1 && `${parts[0] ?? ''}${parts[2] ?? ''}`.trim() === '') {
    return { columns, read: (row) => readPath(row, only, document) };
  }
  const read = (row: JsonObject) => {
    const cells = paths.map((path) => readPath(row, path, document));
    if (cells.every((cell) => isBlank(cell?.value))) return undefined;
    const filled = parts.map((part, index) => {
      if (index % 2 === 0) return part;
      const cell = cells[(index - 1) / 2];
      if (cell) return cell.written ?? asText(cell.value ?? '');
      throw new RowProblem(
        `This row has no ${quote(part)}, which data_mapping puts into ${quote(field)}.`,
        'Add it; it may be empty.',
      );
    });
    return { value: filled.join('') };
  };
  return { columns, read };
}

/** Turns `data_mapping` into sources. A field whose entry is wrong gets no source, and is named in `failed`. */
export function compileMapping(
  mapping: Record<string, string>,
  rows: JsonObject[],
  columns: Set<string>,
  document: Document,
  locate: Dataset['locate'],
) {
  const sources = new Map<string, Source>();
  const fromAnswer = new Map<string, string>();
  const failed = new Set<string>();
  const problems: Problem[] = [];

  for (const [key, template] of Object.entries(mapping)) {
    const field = matchName(Object.keys(FIELDS), key) ?? key;
    const refuse = (message: string, remedy: string) => {
      failed.add(field);
      problems.push({
        ...locate('data_mapping', key),
        message: `data_mapping takes ${quote(key)} from ${message}`,
        remedy,
      });
    };
    const isBare = !PLACEHOLDER.test(template);
    const isSample = (reference: string) => reference.startsWith('sample.') && !(isBare && pathOf(reference, columns));
    const references = referencesOf(template);
    const paths: string[][] = [];
    for (const reference of references.filter((other) => !isSample(other))) {
      const path = pathOf(reference, columns);
      if (path && rows.some((row) => readPath(row, path, document))) paths.push(path);
      else {
        const likely = path ? undefined : closest(reference.replace(/^item\./, ''), columns);
        const remedy = likely ? `Did you mean ${quote(likely)}?` : 'Name one of those, or remove the entry.';
        refuse(`${quote(reference)}, which no row has. The columns are ${quoteAll(columns)}.`, remedy);
      }
    }
    if (failed.has(field)) continue;
    if (sources.has(field)) refuse(`a second place: ${quote(field)} is already mapped.`, 'Keep one entry.');
    else if (!references.some(isSample)) sources.set(field, templateSource(field, partsOf(template), paths, document));
    else if (field === 'query' || field === 'turns') refuse('the answer, which comes only after it.', 'Name a column.');
    else fromAnswer.set(field, isBare ? `{{${template.trim()}}}` : template);
  }
  return { sources, failed, problems, sampleMapping: Object.fromEntries(fromAnswer) };
}
