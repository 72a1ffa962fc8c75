const MASK = '***';
/** Shorter values, such as "true" or a port, would match ordinary text. */
const SHORTEST_SECRET = 6;
const URL_SIGNATURE = /(?<=[?&;](?:sig|signature|x-amz-signature|x-goog-signature|token|access_token)=)[\w%+/=.~-]+/;
const WEB_TOKEN = /(?<![\w-])eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]*/;

/** What must not reach a log or a file: the values that it is told of, the signatures of URLs, and web tokens. */
export class Secrets {
  readonly #values = new Set<string>();
  #pattern: RegExp | undefined;

  add(value: string | undefined): void {
    if (value === undefined || value.length < SHORTEST_SECRET) return;
    // Tool results and service errors often quote a value inside JSON or a URL.
    for (const form of [value, JSON.stringify(value).slice(1, -1), encodeURIComponent(value)]) this.#values.add(form);
    this.#pattern = undefined;
  }

  mask(text: string): string {
    this.#pattern ??= this.#compile();
    return text.replace(this.#pattern, MASK);
  }

  /** Masks every text inside a JSON value. What holds no secret is returned itself, not as a copy. */
  maskAll<T>(value: T): T {
    if (typeof value === 'string') return this.mask(value) as T;
    if (typeof value !== 'object' || value === null) return value;
    const entries = Object.entries(value);
    const masked = entries.map(([, inner]) => this.maskAll<unknown>(inner));
    if (entries.every(([, inner], index) => inner === masked[index])) return value;
    return (Array.isArray(value) ? masked : Object.fromEntries(entries.map(([key], i) => [key, masked[i]]))) as T;
  }

  #compile(): RegExp {
    const literals = [...this.#values]
      .sort((a, b) => b.length - a.length)
      .map((value) => value.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'));
    return new RegExp([...literals, URL_SIGNATURE.source, WEB_TOKEN.source].join('|'), 'gi');
  }
}
