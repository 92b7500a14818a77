import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { statsOf } from '../git/file-stats.js';
import type { SessionRequest } from './agent.js';
import { conversationId, earlierConversation, growth } from './conversation.js';
import type { Cause, Failure } from './fault.js';
import type { ModelRequest } from './meter.js';
import { parseJson } from './json.js';
import type { Transcript } from './transcript.js';

/** Reads the output of `codex exec --json`. */
export function codexReader(transcript: Transcript, request: SessionRequest): (json: unknown) => void {
  const before = earlierConversation(request).totals;
  let thread = '';

  return (json) => {
    const event = Event.safeParse(json).data;
    if (!event) return;
    switch (event.type) {
      case 'thread.started':
        thread = event.thread_id;
        transcript.conversation = conversationId(thread, before);
        return;
      case 'item.started':
      case 'item.completed':
        return readItem(event, transcript);
      case 'error':
        // The last of these comes again as `turn.failed`.
        return event.message.startsWith('Reconnecting') ? transcript.retried(failure(event.message)) : undefined;
      case 'turn.failed':
        return transcript.failed(failure(event.error.message));
      case 'turn.completed': {
        const totals = countsOf(event.usage);
        transcript.conversation = conversationId(thread, totals);
        transcript.totalled(modelRequest(growth(before, totals)));
        return transcript.finished('reported');
      }
    }
  };
}

/**
 * Its output has no usage before the turn is complete, and none of its subagents. The files in which it stores its
 * conversations have a record of each request.
 */
export function rolloutWatcher(folder: string, transcript: Transcript): () => void {
  const startedAt = Date.now();
  const list = (): string[] =>
    existsSync(folder)
      ? readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((name) => name.endsWith('.jsonl'))
      : [];
  const older = new Set(list());
  const sizes = new Map<string, number>();

  return () => {
    const [thread] = transcript.conversation?.split(':') ?? [];
    if (!thread) return;
    for (const name of list().filter((each) => !older.has(each) || each.includes(thread))) {
      const stats = statsOf(join(folder, name));
      if (!stats?.isFile() || stats.size === sizes.get(name)) continue;
      sizes.set(name, stats.size);

      const lines = readFileSync(join(folder, name), 'utf8').split('\n');
      for (const line of lines.filter((each) => each.includes('"token_usage_record"'))) {
        const { timestamp = '', payload } = UsageRecord.safeParse(parseJson(line)).data ?? {};
        if (payload?.session_id !== thread || Date.parse(timestamp) < startedAt) continue;
        transcript.requested(payload.response_id, { ...modelRequest(countsOf(payload.usage)), model: payload.model });
      }
    }
    // A subagent's tool calls are not in the output, so only the count can show that the session goes on.
    transcript.stopIfOverdrawn();
  };
}

const count = z.number().catch(0);
const Usage = z.object({
  input_tokens: count,
  output_tokens: count,
  cached_input_tokens: count,
  cache_write_input_tokens: count,
});

const UsageRecord = z.object({
  timestamp: z.string(),
  payload: z.object({ session_id: z.string(), response_id: z.string(), model: z.string().optional(), usage: Usage }),
});

function countsOf(usage: z.infer<typeof Usage>): number[] {
  return [usage.input_tokens, usage.output_tokens, usage.cached_input_tokens, usage.cache_write_input_tokens];
}

function modelRequest([input, output, cached, written]: readonly number[]): ModelRequest {
  const details = { cached_tokens: cached, cache_write_tokens: written };
  return { format: 'responses', usage: { input_tokens: input, output_tokens: output, input_tokens_details: details } };
}

const ItemEvent = z.object({
  type: z.enum(['item.started', 'item.completed']),
  item: z.discriminatedUnion('type', [
    z.object({ type: z.literal('agent_message'), text: z.string() }),
    z.object({
      type: z.literal('command_execution'),
      command: z.string(),
      aggregated_output: z.string().catch(''),
      exit_code: z.number().nullish(),
      status: z.string().optional(),
    }),
    z.object({ type: z.literal('file_change'), changes: z.array(z.object({ path: z.string() })) }),
    z.object({
      type: z.literal('mcp_tool_call'),
      server: z.string().catch(''),
      tool: z.string(),
      error: z.object({ message: z.string() }).nullish(),
    }),
    z.object({ type: z.literal('web_search'), query: z.string() }),
    z.object({ type: z.literal('error'), message: z.string() }),
  ]),
});

const Event = z.discriminatedUnion('type', [
  ItemEvent,
  z.object({ type: z.literal('thread.started'), thread_id: z.string() }),
  z.object({ type: z.literal('error'), message: z.string() }),
  z.object({ type: z.literal('turn.failed'), error: z.object({ message: z.string() }) }),
  z.object({
    type: z.literal('turn.completed'),
    usage: Usage,
  }),
]);

function readItem({ type, item }: z.infer<typeof ItemEvent>, transcript: Transcript): void {
  if (type === 'item.started') {
    if (item.type !== 'command_execution') return;
    return transcript.used('Shell', shellInput(item.command));
  }

  switch (item.type) {
    case 'agent_message':
      return transcript.said(item.text);
    case 'command_execution':
      if (item.status === 'declined') return transcript.refused('Shell', shellInput(item.command));
      return item.exit_code ? transcript.remarked(`Exit code ${item.exit_code} ${item.aggregated_output}`) : undefined;
    case 'file_change':
      return item.changes.forEach((change) => transcript.used('Edit', change));
    case 'mcp_tool_call':
      if (/approval|rejected|cancelled/.test(item.error?.message ?? ''))
        transcript.refused(`${item.server}.${item.tool}`, {});
      return transcript.used(`${item.server}.${item.tool}`, {});
    case 'web_search':
      return transcript.used('Search', item);
    case 'error':
      // Such an item is a warning: the turn continues.
      return transcript.remarked(item.message);
  }
}

function shellInput(command: string): { command: string } {
  return { command: command.replace(/^\S*sh -l?c (['"]?)(.*)\1$/s, '$2') };
}

/** Its output drops the type of an error, but each type has a sentence of its own. */
const CAUSES: readonly (readonly [RegExp, Cause])[] = [
  [/out of credits|^Quota exceeded|^To use Codex with your ChatGPT plan/i, 'credit'],
  [/^You(.ve)? (hit|reached) your/, 'usage-limit'],
  [/^Codex ran out of room/, 'request'],
];

function failure(reported: string): Failure {
  const status = /status:? (\d{3})\b/.exec(reported)?.[1];
  const message = reported.replace(/^Reconnecting\S* \d+\/\d+ \((.*)\)$/s, '$1').replace(/, (url|request id): .*/s, '');
  const cause = CAUSES.find(([words]) => words.test(message))?.[1];
  return { message, status: status ? Number(status) : undefined, cause, resetsAt: resetOf(message) };
}

/** It gives local time to the minute, and the date unless that is today. */
function resetOf(message: string): number | undefined {
  const [, date = new Date().toDateString(), time] =
    /try again at (?:(\w+ \d+\w*, \d{4}) )?(\d+:\d\d [AP]M)/i.exec(message) ?? [];
  return (time && Date.parse(`${date.replace(/(\d)(st|nd|rd|th)/, '$1')} ${time}`) + 60_000) || undefined;
}
