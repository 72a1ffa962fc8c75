// Between the items of the Responses protocol and those of our transcripts.
import { asText, decoded, isObject, objectsIn, textIn, type Json, type JsonObject } from '../model/json.ts';
import type { Item, Message, RetrievedDocument, ToolCall, ToolResult } from '../model/transcript.ts';

function messageIn(wire: JsonObject): Message {
  const parts = objectsIn(wire.content);
  const text = textIn(wire.content) ?? parts.map((part) => textIn(part.text) ?? textIn(part.refusal) ?? '').join('');
  const citations = parts.flatMap((part) => objectsIn(part.annotations));
  return { type: 'message', role: 'assistant', text, ...(citations.length > 0 && { citations }) };
}

function documentIn(hit: JsonObject): RetrievedDocument {
  const score = hit.score ?? hit['@search.score'];
  return {
    id: textIn(hit.id) ?? textIn(hit.filename) ?? textIn(hit.file_id),
    text: textIn(hit.text) ?? textIn(hit.content) ?? textIn(hit.chunk) ?? JSON.stringify(hit),
    score: typeof score === 'number' ? score : undefined,
  };
}

function resultIn(id: string, kind: string, output: Json): ToolResult {
  const content = kind === 'function' ? undefined : decoded(output);
  const hits = kind === 'file_search' ? content : isObject(content) ? content.documents : undefined;
  return {
    type: 'tool_result',
    id,
    output,
    ...(Array.isArray(hits) && { documents: objectsIn(hits).map(documentIn) }),
  };
}

function itemsIn({ response_id, agent_reference, created_by, ...wire }: JsonObject): Item[] {
  const type = textIn(wire.type) ?? 'unknown';
  const id = textIn(wire.call_id) ?? textIn(wire.id) ?? '';
  if (type === 'message' && (wire.role ?? 'assistant') === 'assistant') return [messageIn(wire)];
  if (type === 'mcp_approval_request') {
    const [server, name] = [textIn(wire.server_label) ?? '', textIn(wire.name) ?? ''];
    return [{ type: 'approval_request', id, server, name, arguments: decoded(wire.arguments) }];
  }
  const [, kind, isOutput] = /^(.+)_call(_output)?$/.exec(type) ?? [];
  if (kind === undefined) return [{ type: 'other', kind: type, data: wire }];
  if (isOutput) return [resultIn(id, kind, wire.output ?? null)];

  const { queries, code, action } = wire;
  const given = wire.arguments ?? action ?? (queries ? { queries } : code ? { code } : {});
  const call: ToolCall = { type: 'tool_call', id, kind, name: textIn(wire.name) ?? kind, arguments: decoded(given) };
  // Some server-side tools report their result inside the call.
  const output = wire.error ? { error: wire.error } : (wire.output ?? wire.results ?? wire.outputs ?? undefined);
  return output === undefined ? [call] : [call, resultIn(id, kind, output)];
}

export function fromWire(output: Json[]): Item[] {
  return objectsIn(output).flatMap(itemsIn);
}

export function toWire(items: Item[]): Json {
  const [first] = items;
  if (items.length === 1 && first?.type === 'message' && first.role === 'user') return first.text;
  return items.flatMap((item): JsonObject[] => {
    if (item.type === 'message') return [{ type: 'message', role: item.role, content: item.text }];
    if (item.type === 'tool_result')
      return [{ type: 'function_call_output', call_id: item.id, output: asText(item.output) }];
    if (item.type !== 'approval') return [];
    return [{ type: 'mcp_approval_response', approval_request_id: item.id, approve: item.approved }];
  });
}
