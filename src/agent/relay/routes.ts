import * as z from 'zod';
import { parseJson } from '../json.js';
import type { ModelRequest } from '../meter.js';
import type { UsageFormat } from '../price.js';

export interface Route {
  /** Matches the method and the path below the provider's base URL, less any `/v1`. */
  readonly pattern: RegExp;
  /** Absent where a request is free. */
  readonly format?: UsageFormat;
}

/** A key opens much more, such as files, batches and other people's stored responses. */
const ROUTES: readonly Route[] = [
  { pattern: /^POST \/messages$/, format: 'messages' },
  { pattern: /^POST \/responses(\/compact)?$/, format: 'responses' },
  { pattern: /^POST \/chat\/completions$/, format: 'chat' },
  { pattern: /^POST \/models\/\w[\w.-]*:(generate|streamGenerate)Content$/, format: 'gemini' },
  { pattern: /^POST \/messages\/count_tokens$/ },
  { pattern: /^GET \/models(\/\w[\w.-]*)?$/ },
];

export function routeOf(method: string | undefined, path: string): Route | undefined {
  return ROUTES.find(({ pattern }) => pattern.test(`${method} ${path.replace(/^\/v1(?=\/)/, '')}`));
}

const counts = z.record(z.string(), z.unknown()).nullish();
const name = z.string().nullish();
const Body = z.object({ model: name, modelVersion: name, usage: counts, usageMetadata: counts });
/** A stream's events carry the body whole, in part, or under one of these names. */
const Chunk = Body.extend({ message: Body.optional().catch(undefined), response: Body.optional().catch(undefined) });

/** Finds what a request used in its response, whether that is one JSON body or a stream of events. */
export class UsageReader {
  #pending = '';
  #model: string | undefined;
  #usage: Record<string, unknown> = {};

  constructor(
    private readonly format: UsageFormat,
    private readonly isStream: boolean,
  ) {}

  write(text: string): void {
    this.#pending += text;
    if (!this.isStream || !text.includes('\n')) return;
    const lines = this.#pending.split('\n');
    this.#pending = lines.pop()!;
    for (const line of lines) this.#read(line);
  }

  /** What it has used, as far as the response got. */
  end(): ModelRequest {
    this.#read(this.#pending);
    return { model: this.#model, format: this.format, usage: this.#usage };
  }

  #read(text: string): void {
    if (!text.includes('"usage')) return;
    const chunk = Chunk.safeParse(parseJson(text.replace(/^data:/, ''))).data;
    const body = chunk?.message ?? chunk?.response ?? chunk;
    const usage = body?.usage ?? body?.usageMetadata;
    if (!body || !usage) return;

    this.#model = body.model ?? body.modelVersion ?? this.#model;
    this.#usage = {
      ...this.#usage,
      ...Object.fromEntries(Object.entries(usage).filter(([, count]) => count !== null)),
    };
  }
}
