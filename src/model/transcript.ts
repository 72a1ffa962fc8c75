import type { Role, RowInput } from './dataset.ts';
import type { Json } from './json.ts';

export type Message = { type: 'message'; role: Role; text: string; citations?: Json[] };
/** `kind` is `function` for the agent's own functions, else the server-side tool: `mcp`, `file_search`, `openapi`… */
export type ToolCall = { type: 'tool_call'; id: string; kind: string; name: string; arguments: Json };
/** `documents` is set, even when empty, on the result of a search whose hits the service shows. */
export type ToolResult = { type: 'tool_result'; id: string; output: Json; documents?: RetrievedDocument[] };
export type RetrievedDocument = { id?: string; text: string; score?: number };
export type ApprovalRequest = { type: 'approval_request'; id: string; server: string; name: string; arguments: Json };
export type Approval = { type: 'approval'; id: string; approved: boolean };
/** An item of a type that we do not know, kept as it came. */
export type OtherItem = { type: 'other'; kind: string; data: Json };

export type Item = Message | ToolCall | ToolResult | ApprovalRequest | Approval | OtherItem;

/** All that followed a row's opening messages, the user's later turns included. */
export type Transcript = Item[];

export function userMessage(text: string): Message {
  return { type: 'message', role: 'user', text };
}

/** What is sent first: the query, or the first of the turns. */
export function openingOf({ query, turns }: RowInput): Message[] {
  if (Array.isArray(query)) return query.map(({ role, content }) => ({ type: 'message', role, text: content }));
  return [userMessage(query ?? turns?.[0] ?? '')];
}

/** The place just after the user's last message. */
export function lastTurnStart(transcript: Transcript): number {
  return transcript.findLastIndex((item) => item.type === 'message' && item.role === 'user') + 1;
}

/** What the agent said after the user's last message. */
export function answerText(transcript: Transcript): string {
  return transcript
    .slice(lastTurnStart(transcript))
    .filter((item) => item.type === 'message')
    .map(({ text }) => text)
    .join('\n\n');
}

export function toolCallsOf(transcript: Transcript): ToolCall[] {
  return transcript.filter((item) => item.type === 'tool_call');
}
