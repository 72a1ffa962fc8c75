import type OpenAI from 'openai';
import type { Reply, Session, Target } from '../model/target.ts';
import type { Item } from '../model/transcript.ts';
import { complete, type ChatModel } from './chat.ts';
import { asFault, isContentFiltered } from './faults.ts';

function openChat(chat: ChatModel): Session {
  const messages: OpenAI.ChatCompletionMessageParam[] = [];

  async function send(items: Item[]): Promise<Reply> {
    for (const item of items) {
      // Few servers know the developer role, and all know the one that it replaced.
      if (item.type === 'message')
        messages.push({ role: item.role === 'developer' ? 'system' : item.role, content: item.text });
    }
    try {
      const { content, refusal, finishReason, usage, latencyMs } = await complete(chat, { messages });
      if (finishReason === 'content_filter')
        return { items: [], blocked: 'The output was filtered.', usage, latencyMs };
      const text = refusal ?? content;
      if (text === undefined) return { items: [], usage, latencyMs };
      messages.push({ role: 'assistant', content: text });
      return { items: [{ type: 'message', role: 'assistant', text }], usage, latencyMs };
    } catch (error) {
      if (isContentFiltered(error)) return { items: [], blocked: error.message, latencyMs: 0 };
      throw asFault(error, 'agent', chat.accessRemedy);
    }
  }

  return { send, close: () => Promise.resolve() };
}

/** A bare model as an agent: no instructions and no tools. */
export function chatTarget(chat: ChatModel, id: string, kind: 'model' | 'openai'): Target {
  return { info: { id, kind, model: chat.model }, profile: { tools: [] }, open: () => Promise.resolve(openChat(chat)) };
}
