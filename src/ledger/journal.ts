import { appendFileSync, closeSync, createReadStream, existsSync, openSync, renameSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { InputError } from '../model/errors.ts';
import { isObject, parseJson, type JsonObject } from '../model/json.ts';
import { DiskError } from './disk.ts';
import { GENERATOR, endsWith } from './signature.ts';

const VERSION = 1;
const FINISHED = '{"finished":true}\n';

async function* recordsIn(path: string): AsyncGenerator<JsonObject> {
  for await (const line of createInterface({ input: createReadStream(path), crlfDelay: Infinity })) {
    // A kill or a full disk can cut a line short. Its work is simply done again.
    const record = parseJson(line);
    if (isObject(record)) yield record;
  }
}

async function readEntries(file: string, fingerprint: string): Promise<Map<string, unknown>> {
  const entries = new Map<string, unknown>();
  const remedy = 'Run without resume to start afresh.';
  for await (const record of recordsIn(file)) {
    if (typeof record.key === 'string') entries.set(record.key, record.value);
    if (record.generator !== GENERATOR) continue;
    if (record.journalVersion !== VERSION) {
      throw new InputError({ file, message: 'This journal was written by a newer release.', remedy });
    }
    if (record.fingerprint !== fingerprint) {
      const message = 'This journal is of other work: the rows, agent versions, evaluators or shard have changed.';
      throw new InputError({ file, message, remedy });
    }
  }
  return entries;
}

/** JSON lines: a header, then a key and a value for each finished piece of work. */
export class Journal {
  #descriptor: number | undefined;

  private constructor(private readonly path: string) {}

  /** Also gives what an earlier run had done, when resuming, or else where its unfinished journal was put. */
  static async open(path: string, fingerprint: string, resume: boolean) {
    const exists = existsSync(path);
    const continuing = exists && resume;
    const entries = continuing ? await readEntries(path, fingerprint) : new Map<string, unknown>();
    const unfinished = exists && !resume && !endsWith(path, FINISHED);
    const setAside = unfinished ? path.replace(/\.jsonl$/, `.${Date.now()}.jsonl`) : undefined;
    const journal = new Journal(path);
    try {
      if (setAside) renameSync(path, setAside);
      journal.#descriptor = openSync(path, continuing ? 'a' : 'w');
    } catch (error) {
      throw new DiskError(path, error);
    }
    const header = JSON.stringify({ generator: GENERATOR, journalVersion: VERSION, fingerprint });
    // The line break closes a line that was cut short.
    journal.#write(`${continuing ? '\n' : ''}${header}\n`);
    return { journal, entries, setAside };
  }

  /** Written before it returns, so that a kill loses only the calls in flight. */
  append(key: string, value: unknown): void {
    this.#write(`${JSON.stringify({ key, value })}\n`);
  }

  close(finished: boolean): void {
    try {
      if (finished) this.#write(FINISHED);
    } catch {
      // The results are written. Without this line the journal is merely kept by the next run.
    }
    if (this.#descriptor !== undefined) closeSync(this.#descriptor);
    this.#descriptor = undefined;
  }

  #write(text: string): void {
    try {
      if (this.#descriptor !== undefined) appendFileSync(this.#descriptor, text);
    } catch (error) {
      throw new DiskError(this.path, error);
    }
  }
}
