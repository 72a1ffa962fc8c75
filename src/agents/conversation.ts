import type { Dataset, Row } from '../model/dataset.ts';
import { FaultError } from '../model/errors.ts';
import { own } from '../model/json.ts';
import type { Usage } from '../model/results.ts';
import type { Session, Target } from '../model/target.ts';
import { openingOf, userMessage, type Item, type ToolCall } from '../model/transcript.ts';
import type { LiveSource, Outcome } from './source.ts';

/** Requests for one turn. An agent that wants more is going round in circles. */
const MOST_ROUNDS = 16;

export type Script = Pick<Dataset, 'toolMocks' | 'mcpApprovals'>;

function mockFor({ name, arguments: given }: ToolCall, row: Row, script: Script) {
  const overridden = own(row.input.tool_mocks, name);
  const mock = overridden === undefined ? own(script.toolMocks, name) : overridden;
  if (mock !== undefined) return mock;
  const parameters = given !== null && typeof given === 'object' ? Object.keys(given).join(', ') : '';
  throw new FaultError({
    kind: 'setup',
    message: `The agent called the function ${name}(${parameters}), which has no mock.`,
    remedy: `Add to the data file: "tool_mocks": { ${JSON.stringify(name)}: "what it returns" }`,
  });
}

/** What the agent is waiting for. A hosted agent's calls come with their results, and need none from us. */
function answersTo(items: Item[], row: Row, script: Script): Item[] {
  const settled = new Set(items.flatMap((item) => (item.type === 'tool_result' ? [item.id] : [])));
  return items.flatMap((item): Item[] => {
    if (item.type === 'approval_request') {
      return [{ type: 'approval', id: item.id, approved: script.mcpApprovals.includes(`${item.server}/${item.name}`) }];
    }
    if (item.type !== 'tool_call' || item.kind !== 'function' || settled.has(item.id)) return [];
    return [{ type: 'tool_result', id: item.id, output: mockFor(item, row, script) }];
  });
}

function sum(a: Usage | undefined, b: Usage): Usage {
  return { inputTokens: (a?.inputTokens ?? 0) + b.inputTokens, outputTokens: (a?.outputTokens ?? 0) + b.outputTokens };
}

/** The one driver of turns, tool mocks and approvals, whatever the target. */
class Conversation {
  readonly transcript: Item[] = [];
  usage: Usage | undefined;
  latencyMs = 0;

  constructor(
    private readonly row: Row,
    private readonly script: Script,
    private readonly onUsage: (usage: Usage) => void,
  ) {}

  /** Returns what a content filter said, if one ended it. */
  async hold(session: Session): Promise<string | undefined> {
    let blocked = await this.#turn(session, openingOf(this.row.input));
    for (const text of this.row.input.turns?.slice(1) ?? []) {
      if (blocked !== undefined) break;
      this.transcript.push(userMessage(text));
      blocked = await this.#turn(session, [userMessage(text)]);
    }
    return blocked;
  }

  async #turn(session: Session, opening: Item[]): Promise<string | undefined> {
    let spoke = false;
    for (let round = 0, sending = opening; round < MOST_ROUNDS; round++) {
      const { items, blocked, usage, latencyMs } = await session.send(sending);
      this.latencyMs += latencyMs;
      if (usage) {
        this.usage = sum(this.usage, usage);
        this.onUsage(usage);
      }
      if (blocked !== undefined) return blocked;
      this.transcript.push(...items);
      spoke ||= items.some(({ type }) => type === 'message');
      sending = answersTo(items, this.row, this.script);
      this.transcript.push(...sending);
      if (sending.length > 0) continue;
      if (spoke) return undefined;
      throw new FaultError({ kind: 'agent', message: 'The agent ended its turn without a message.' });
    }
    const message = `The agent was still calling tools after ${MOST_ROUNDS} rounds.`;
    throw new FaultError({ kind: 'agent', message, remedy: 'Check that tool_mocks give it what it asks for.' });
  }
}

export function liveSource(target: Target, script: Script, onUsage: (usage: Usage) => void): LiveSource {
  async function ask(row: Row): Promise<Outcome> {
    const conversation = new Conversation(row, script, onUsage);
    const { transcript } = conversation;
    let session: Session | undefined;
    try {
      session = await target.open();
      const blockReason = await conversation.hold(session);
      const { usage, latencyMs } = conversation;
      if (blockReason !== undefined) return { status: 'blocked', blockReason, transcript, usage };
      return { status: 'answered', transcript, usage, latencyMs: Math.round(latencyMs) };
    } catch (error) {
      if (!(error instanceof FaultError)) throw error;
      return { status: 'error', error: error.fault, transcript, usage: conversation.usage };
    } finally {
      await session?.close();
    }
  }
  return { live: true, info: target.info, profile: target.profile, ask };
}

/** The agent's functions that some row could not answer. */
export function unmockedFunctions({ profile }: LiveSource, rows: Row[], script: Script): string[] {
  return (profile?.tools ?? [])
    .map(({ name }) => name)
    .filter((name) => own(script.toolMocks, name) === undefined)
    .filter((name) => rows.some(({ input }) => own(input.tool_mocks, name) === undefined));
}
