import { Agent, EnvHttpProxyAgent, type Dispatcher } from 'undici';
import { isLoopback } from '../model/addresses.ts';
import { messageOf } from '../model/errors.ts';
import { isObject, parseJson, type Json, type JsonObject } from '../model/json.ts';
import { CallError, type ReplyHeaders } from '../scheduler/call-error.ts';

export interface HttpRequest {
  url: URL;
  method: string;
  headers: Record<string, string>;
  body?: string;
  signal?: AbortSignal;
}

export interface HttpReply {
  status: number;
  headers: ReplyHeaders;
  text: string;
  elapsedMs: number;
}

/** Throws a CallError for anything but success. */
export type Send = (request: HttpRequest) => Promise<HttpReply>;

const LONGEST_QUOTE = 1000;
const NEVER_CONNECTED =
  /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|E(HOST|NET)UNREACH|UND_ERR_CONNECT_TIMEOUT)$|CERT|SIGNATURE/;

export function textIn(value: Json | undefined): string | undefined {
  return typeof value === 'string' && value !== '' ? value : undefined;
}

/** The error object of a reply or a run, in one line. */
export function describeError(error: JsonObject): string {
  const details = Array.isArray(error.details) ? error.details.filter(isObject).map(describeError) : [];
  const said = [textIn(error.code), textIn(error.message)].filter(Boolean).join(': ');
  return [said, ...details].join(' ').replace(/\s+/g, ' ').slice(0, LONGEST_QUOTE);
}

function refusal({ status, headers, text }: HttpReply): CallError {
  const parsed = parseJson(text);
  const inner = isObject(parsed) ? (parsed.error ?? parsed) : text;
  const body = isObject(inner) ? inner : { message: textIn(inner) };
  const message = `HTTP ${status} ${describeError(body) || describeError({ message: text })}`.trim();
  return new CallError(message, { status, headers, body, code: textIn(body.code) });
}

/**
 * The one way out for both SDKs, so that they share connections, proxy settings and the form of their errors.
 * It follows no redirect, which could carry a token elsewhere. Deadlines are the lanes' business.
 */
export function createTransport(): Send {
  const options = { keepAliveTimeout: 60_000, headersTimeout: 0, bodyTimeout: 0 };
  const direct = new Agent(options);
  let proxied: Dispatcher | undefined;

  return async ({ url, ...request }) => {
    // A proxy could not reach this machine's loopback, and would see the token in the clear.
    const local = url.protocol === 'http:' && isLoopback(url);
    const dispatcher = local ? direct : (proxied ??= new EnvHttpProxyAgent(options));
    const startedAt = performance.now();
    let reply: HttpReply;
    try {
      const response = await dispatcher.request({ ...request, origin: url.origin, path: url.pathname + url.search });
      const text = await response.body.text();
      reply = {
        status: response.statusCode,
        headers: response.headers,
        text,
        elapsedMs: performance.now() - startedAt,
      };
    } catch (error) {
      const code = String((error as NodeJS.ErrnoException).code);
      const message = `The connection to ${url.host} failed: ${messageOf(error) || code}`;
      throw new CallError(message, { code, unsent: NEVER_CONNECTED.test(code) });
    }
    if (reply.status >= 300) throw refusal(reply);
    return reply;
  };
}
