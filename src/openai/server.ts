import OpenAI from 'openai';
import { isConfidential } from '../model/addresses.ts';
import { InputError, messageOf } from '../model/errors.ts';
import type { ServerSpec } from '../model/target.ts';
import { CallError, hasStatus } from '../scheduler/call-error.ts';
import type { ChatModel } from './chat.ts';
import { clientOptions, exchange } from './client.ts';
import type { Connection } from './connection.ts';
import { asSetUpError } from './faults.ts';

const ACCESS = "Set OPENAI_API_KEY to the server's key. It is sent only over https or to loopback.";

/** A model of any OpenAI-compatible server, and the id that outputs know it by: its host and name alone. */
export async function openServer(
  { url, model }: ServerSpec,
  apiKey: string | undefined,
  connection: Connection,
): Promise<{ chat: ChatModel; id: string }> {
  const address = new URL(url);
  for (const value of address.searchParams.values()) connection.secrets.add(value);
  const key = isConfidential(address) ? apiKey : undefined;
  const client = new OpenAI({
    ...clientOptions(connection.send),
    baseURL: address.origin + (address.pathname.replace(/(\/chat\/completions)?\/*$/, '') || '/v1'),
    defaultQuery: Object.fromEntries(address.searchParams),
    // The client insists on a key, even when told to send none.
    apiKey: key ?? 'none',
    defaultHeaders: key === undefined ? { authorization: null } : {},
  });
  const id = `openai=${address.host}#${model}`;

  // Only what would certainly fail every call is refused here: not every server lists its models.
  await connection
    .lane(`openai=${address.host}`)
    .call(async (signal) => ({ value: await exchange(client.get('/models', { signal })) }), { repeatable: true })
    .catch((error: unknown) => {
      if (hasStatus(error, 401)) throw new InputError({ message: `${id}: ${messageOf(error)}`, remedy: ACCESS });
      const { status, code, timedOut } = error instanceof CallError ? error.details : {};
      if (status === undefined && (code ?? timedOut)) throw asSetUpError(error, `reach ${id}`);
    });
  return { id, chat: { client, model, lane: connection.lane(id), accessRemedy: ACCESS } };
}
