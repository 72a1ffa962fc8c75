// What an answer is held against, where the agent and the data file could both supply it.
import type { Prepared, Subject } from '../model/evaluator.ts';
import { asText, isObject, type JsonObject } from '../model/json.ts';
import type { RetrievedDocument, Transcript } from '../model/transcript.ts';
import { cell, structuredCell } from './columns.ts';
import type { Need, Surroundings } from './definition.ts';

export const RETRIEVED = 'what the agent retrieved';
export const NO_SEARCH = 'The agent did not search for this answer.';
const ROW_CONTEXT = "the row's context";

/** The tools whose hits the service shows. */
const SEARCH_TOOLS = ['file_search', 'azure_ai_search'];

/** When an agent can search, the file never stands in for a search that was not made. */
export function anyAgentSearches({ agents }: Surroundings): boolean {
  return agents.some(({ info }) => info.toolNames?.some((name) => SEARCH_TOOLS.includes(name)));
}

/** A column that is needed only when no agent could come up with the same through its tools. */
export function unlessAgentSupplies(column: string, { agents }: Surroundings): Need {
  const optional = agents.some(
    ({ info, profile }) =>
      info.kind === 'hosted' || info.kind === 'workflow' || profile.tools.length > 0 || Boolean(info.toolNames?.length),
  );
  return { columns: [column], optional };
}

/** Undefined when the agent made no search, and empty when its searches found nothing. */
export function retrievedDocuments(transcript: Transcript): RetrievedDocument[] | undefined {
  const searches = transcript.flatMap((item) =>
    item.type === 'tool_result' && item.documents ? [item.documents] : [],
  );
  return searches.length > 0 ? searches.flat() : undefined;
}

function joined(texts: string[]): string {
  return texts.join('\n\n').trim() || '(The search found nothing.)';
}

function rowContext({ row }: Subject): Prepared<string> | undefined {
  const context = cell(row, 'context');
  return context === undefined ? undefined : { input: asText(context), basis: ROW_CONTEXT };
}

/** For judging a search: the agent's own comes first. */
export function retrievalContext(subject: Subject, agentsSearch: boolean): Prepared<string> {
  const documents = retrievedDocuments(subject.answer.transcript);
  if (documents) return { input: joined(documents.map(({ text }) => text)), basis: RETRIEVED };
  return (agentsSearch ? undefined : rowContext(subject)) ?? { skip: NO_SEARCH };
}

/** For judging an answer: the row's context comes first, then all that the agent's tools gave it. */
export function groundingContext(subject: Subject): Prepared<string> {
  const fromRow = rowContext(subject);
  if (fromRow) return fromRow;
  const results = subject.answer.transcript.filter((item) => item.type === 'tool_result');
  if (results.length === 0) return { skip: 'The row has no "context", and the agent retrieved nothing.' };
  const texts = results.flatMap(({ documents, output }) => documents?.map(({ text }) => text) ?? asText(output));
  return { input: joined(texts), basis: results.some(({ documents }) => documents) ? RETRIEVED : 'the tool results' };
}

function toolDefinition(tool: JsonObject): JsonObject {
  const { name, description, parameters, input_schema } = isObject(tool.function) ? tool.function : tool;
  return { name, description: description ?? '', parameters: parameters ?? input_schema ?? {} };
}

/** The agent's functions and the tools that its MCP servers listed; for an agent that shows none, the row's. */
export function toolDefinitions({ agent, answer, row }: Subject): JsonObject[] {
  const listed = answer.transcript.flatMap((item) =>
    item.type === 'other' && item.kind === 'mcp_list_tools' && isObject(item.data) ? item.data.tools : [],
  );
  const shown = [...agent.tools, ...listed];
  const tools = shown.length > 0 ? shown : [structuredCell(row, 'tool_definitions')].flat();
  return tools.filter(isObject).map(toolDefinition);
}
