import { fileURLToPath } from 'node:url';
import * as z from 'zod';
import { Refusal } from '../../pattern/refusal.js';
import { LARGEST_FILE_BYTES } from '../../pattern/toml/document.js';
import { readText } from '../files.js';
import type { PatternSource } from './origin.js';

const entries = z.array(z.object({ name: z.string(), file: z.string(), scenarios: z.string().optional() }));
const index = z.object({ patterns: entries, prompts: entries.default([]) });

const LOOPBACK = new Set(['localhost', '127.0.0.1', '[::1]']);
const TIMEOUT_MS = 30_000;

/** An index is a JSON file that lists patterns and prompts, each with a path under the index's own folder. */
export async function openIndex(address: string): Promise<PatternSource> {
  const { patterns, prompts } = parseIndex(await download(address), address);
  const files = new Map<string, string | undefined>([
    ...patterns.map(({ name, file }) => [`patterns/${name}.toml`, file] as const),
    ...patterns.map(({ name, scenarios }) => [`patterns/${name}.test.toml`, scenarios] as const),
    ...prompts.map(({ name, file }) => [`agent-prompts/${name}.md`, file] as const),
  ]);

  return (path) => {
    const file = files.get(path);
    if (file === undefined) return undefined;
    const url = URL.canParse(file, address) ? new URL(file, address).href : '';
    if (url.startsWith(new URL('.', address).href)) return download(url);
    throw new Refusal(`${address} lists "${file}", which is outside the index's own folder. Ask its owner to move it.`);
  };
}

function parseIndex(text: string, address: string): z.output<typeof index> {
  try {
    return index.parse(JSON.parse(text));
  } catch {
    const shape = '{ "patterns": [{ "name": "mine", "file": "mine.toml" }] }';
    throw new Refusal(`${address} is not a pattern index. One is JSON of the shape ${shape}.`);
  }
}

async function download(address: string): Promise<string> {
  const url = URL.canParse(address) ? new URL(address) : undefined;
  if (url?.protocol !== 'file:' && url?.protocol !== 'https:' && !LOOPBACK.has(url?.hostname ?? '')) {
    throw new Refusal(
      `${address} is not an https address. A pattern runs commands, so it must not travel in the clear.`,
    );
  }

  try {
    const text = url?.protocol === 'file:' ? readText(fileURLToPath(url)) : await fetchText(address);
    if (text === undefined) throw new Error('there is no such file');
    return text;
  } catch (error) {
    const { message, cause } = error as Error;
    throw new Refusal(
      `${address} could not be read: ${cause instanceof Error ? cause.message : message}. Check the address.`,
    );
  }
}

async function fetchText(address: string): Promise<string> {
  const response = await fetch(address, { redirect: 'error', signal: AbortSignal.timeout(TIMEOUT_MS) });
  if (!response.ok) throw new Error(`the server answered ${response.status}`);

  let bytes = Buffer.alloc(0);
  for await (const chunk of response.body ?? []) {
    bytes = Buffer.concat([bytes, chunk as Uint8Array]);
    if (bytes.length > LARGEST_FILE_BYTES) throw new Error('it is over the limit of 1 MiB');
  }
  return new TextDecoder().decode(bytes).replaceAll('\r\n', '\n');
}
