import type { JsonObject } from '../model/json.ts';

export type ReplyHeaders = Record<string, string | string[] | undefined>;

export interface CallDetails {
  /** Absent when no usable reply came. */
  status?: number;
  /** The service's error code, or the system's for a connection. */
  code?: string;
  headers?: ReplyHeaders;
  /** The reply's `error` object. */
  body?: JsonObject;
  /** The request never left, so nothing can have acted on it. */
  unsent?: boolean;
  timedOut?: boolean;
}

/** One request failed. */
export class CallError extends Error {
  constructor(
    message: string,
    readonly details: CallDetails = {},
  ) {
    super(message);
  }
}

export function hasStatus(error: unknown, ...statuses: number[]): error is CallError {
  return error instanceof CallError && statuses.includes(error.details.status ?? 0);
}
