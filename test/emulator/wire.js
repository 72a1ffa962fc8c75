// Conventions that all of the service's routes share.
import { randomUUID } from 'node:crypto';

/** Thrown by a route to answer with an error status. */
export class Refusal {
  constructor(status, code, message, more, headers) {
    this.status = status;
    this.body = { error: { code, message, ...more } };
    this.headers = headers;
  }
}

export const invalid = (message, param = null, code = 'invalid_payload') =>
  new Refusal(400, code, message, { type: 'invalid_request_error', param });

export const notFound = (what) => new Refusal(404, 'not_found', `${what} not found.`, { type: 'error' });

export const tooManyRequests = (headers) =>
  new Refusal(429, 'too_many_requests', 'Too Many Requests', { type: 'too_many_requests', param: null }, headers);

export const newId = (prefix) => `${prefix}_${randomUUID().replaceAll('-', '')}`;
export const unixTime = () => Math.floor(Date.now() / 1000);
export const countTokens = (text) => Math.ceil(text.length / 4);
export const isObject = (value) => typeof value === 'object' && value !== null && !Array.isArray(value);
export const asText = (value) => (typeof value === 'string' ? value : JSON.stringify(value));

/** Looks a name up without finding `constructor` and the like. */
export const own = (record, name) => (record && Object.hasOwn(record, name) ? record[name] : undefined);

/** The text of a message's content, which is a string or a list of parts. */
export const textOf = (content) =>
  Array.isArray(content) ? content.map((part) => part?.text ?? '').join('') : (content ?? '');

/** One page in the `{data, has_more}` envelope of agents and evals. `items` are oldest first. */
export function cursorPage(items, query, { order = 'asc', maxLimit = 100, pageSize = Infinity }) {
  const limit = Number(query.limit ?? 20);
  if (!Number.isInteger(limit) || limit < 1 || limit > maxLimit) {
    throw invalid(`limit must be between 1 and ${maxLimit}.`, 'limit');
  }
  const sorted = (query.order ?? order) === 'desc' ? items.toReversed() : items;
  const start = sorted.findIndex((item) => item.id === query.after) + 1;
  if (query.after && start === 0) throw invalid(`No item has the id '${query.after}'.`, 'after');
  const data = sorted.slice(start, start + Math.min(limit, pageSize));
  return {
    data,
    first_id: data[0]?.id ?? null,
    last_id: data.at(-1)?.id ?? null,
    has_more: start + data.length < sorted.length,
  };
}
