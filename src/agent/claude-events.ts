import * as z from 'zod';
import type { SessionRequest } from './agent.js';
import { conversationId, earlierConversation, growth } from './conversation.js';
import type { Cause } from './fault.js';
import { ToolInput, type Transcript } from './transcript.js';

/** Its own types of error. `unknown` is left to the status and the words. */
const CAUSES: Readonly<Record<string, Cause>> = {
  authentication_failed: 'key',
  oauth_org_not_allowed: 'key',
  account_on_hold: 'key',
  verification_required: 'key',
  cloud_credential_error: 'key',
  billing_error: 'credit',
  rate_limit: 'rate-limit',
  overloaded: 'unavailable',
  server_error: 'unavailable',
  model_not_found: 'model',
  invalid_request: 'request',
  max_output_tokens: 'request',
};

/** A subscription's limit has the type of a rate limit, but does not pass in seconds. */
const USAGE_LIMIT =
  /^(You.ve (hit|reached) your|You.re out of|Your (org is out of|seat type|usage allocation|group.s usage)|This service is disabled|.{1,40} requires usage credits)/;

/** Reads Claude Code's `stream-json` output. */
export function claudeReader(transcript: Transcript, request: SessionRequest): (json: unknown) => void {
  /** What the events since the model's last reply say of the result to come. */
  let last: { isFinal?: boolean; error?: string; limit?: { resetsAt?: number } } = {};

  function readMessage({ type, error, message, parent_tool_use_id: parent }: z.infer<typeof Message>): void {
    // An error from the provider comes dressed as the assistant's words, and again in the result.
    if (error) {
      last = { limit: last.limit, error };
      const said = message.content.flatMap((block) => (block?.type === 'text' ? block.text : [])).join(' ');
      return transcript.troubled(failure(said || error));
    }
    if (message.id) transcript.requested(message.id, { ...message, format: 'messages', usage: message.usage });
    if (type === 'assistant' && !parent) last = { isFinal: message.content.at(-1)?.type === 'text' };

    for (const block of message.content) {
      if (block?.type === 'text' && type === 'assistant') transcript.said(block.text);
      if (block?.type === 'tool_use') transcript.used(block.name, block.input);
      if (block?.type === 'tool_result') transcript.remarked(block.content);
    }
  }

  function failure(message: string, status?: number | null): Parameters<Transcript['failed']>[0] {
    const typed = CAUSES[last.error ?? ''];
    const isLimit = (typed ?? 'rate-limit') === 'rate-limit' && (last.limit !== undefined || USAGE_LIMIT.test(message));
    const cause = isLimit ? 'usage-limit' : typed;
    return { message, status: status ?? undefined, cause, resetsAt: isLimit ? last.limit?.resetsAt : undefined };
  }

  function readResult(result: z.infer<typeof Result>): void {
    const { subtype, is_error: isError, errors } = result;
    for (const { tool_name: tool, tool_input: input } of result.permission_denials) transcript.refused(tool, input);

    // It calls a turn an error when the last reply overdrew the budget, or when a late notice interrupts nothing.
    const hasNoCause =
      subtype === 'error_during_execution' && errors.every((text) => text.includes('[ede_diagnostic]'));
    const isOverdrawn = subtype === 'error_max_budget_usd';
    const endedTurn = result.stop_reason === 'end_turn' ? hasNoCause || isOverdrawn : hasNoCause && last.isFinal;

    if (subtype === 'success' ? !isError : endedTurn) {
      transcript.reply = result.result ?? transcript.reply;
      // A note that came too late for this turn gets one of its own.
      if (!result.queued_turn_count) transcript.finished('reported');
    } else if (isOverdrawn) {
      transcript.stop('over-budget');
    } else {
      transcript.failed(failure(result.result || errors.join('; ') || subtype, result.api_error_status));
    }
  }

  let counted = earlierConversation(request).totals;
  function readUsage({
    session_id: id,
    modelUsage,
    model_usage_since_last_result: since,
  }: z.infer<typeof Result>): void {
    const totals = totalsOf(modelUsage);
    const [input = 0, output = 0, costUsd] = since ? totalsOf(since) : growth(counted, totals);
    if (Object.keys(since ?? modelUsage).length > 0) transcript.spent({ input, output, costUsd });
    if (Object.keys(modelUsage).length > 0) counted = totals;
    if (id) transcript.conversation = conversationId(id, counted);
  }

  return (json) => {
    const event = Event.safeParse(json).data;
    if (!event) return;
    switch (event.type) {
      case 'assistant':
      case 'user':
        if (event.session_id) transcript.conversation = conversationId(event.session_id, counted);
        return readMessage(event);
      case 'system': {
        const { error, error_status: status } = event;
        const message = [status, error === 'unknown' ? 'no connection' : error].join(' ');
        return transcript.retried({ message, status: status ?? undefined, cause: CAUSES[error] });
      }
      case 'rate_limit_event': {
        const { status, resetsAt } = event.rate_limit_info;
        last.limit = status === 'rejected' ? { resetsAt: resetsAt && resetsAt * 1000 } : undefined;
        return;
      }
      case 'result':
        readUsage(event);
        return readResult(event);
    }
  };
}

/** Input tokens, output tokens and dollars. */
function totalsOf(byModel: z.infer<typeof UsageByModel>): number[] {
  const sum = (...keys: (keyof (typeof byModel)[string])[]): number =>
    Object.values(byModel)
      .flatMap((usage) => keys.map((key) => usage[key]))
      .reduce((a, b) => a + b, 0);
  return [sum('inputTokens', 'cacheReadInputTokens', 'cacheCreationInputTokens'), sum('outputTokens'), sum('costUSD')];
}

const Block = z.discriminatedUnion('type', [
  z.object({ type: z.literal('text'), text: z.string() }),
  z.object({ type: z.literal('tool_use'), name: z.string(), input: ToolInput }),
  z.object({ type: z.literal('tool_result'), is_error: z.literal(true), content: z.string() }),
]);

const Message = z.object({
  type: z.enum(['assistant', 'user']),
  session_id: z.string().optional(),
  /** Set for a subagent's message. */
  parent_tool_use_id: z.string().nullish(),
  error: z.string().optional().catch('unknown'),
  message: z.object({
    id: z.string().optional(),
    model: z.string().optional(),
    usage: z.unknown().optional(),
    content: z.array(Block.optional().catch(undefined)),
  }),
});

const count = z.number().catch(0);
const UsageByModel = z.record(
  z.string(),
  z.object({
    inputTokens: count,
    cacheReadInputTokens: count,
    cacheCreationInputTokens: count,
    outputTokens: count,
    costUSD: count,
  }),
);

const Result = z.object({
  type: z.literal('result'),
  subtype: z.string(),
  is_error: z.boolean(),
  session_id: z.string().optional(),
  result: z.string().nullish(),
  stop_reason: z.string().nullish(),
  errors: z.array(z.string()).catch([]),
  api_error_status: z.number().nullish(),
  queued_turn_count: count,
  permission_denials: z.array(z.object({ tool_name: z.string(), tool_input: ToolInput.catch({}) })).catch([]),
  modelUsage: UsageByModel.catch({}),
  model_usage_since_last_result: UsageByModel.optional(),
});

const Event = z.discriminatedUnion('type', [
  Message,
  Result,
  z.object({
    type: z.literal('system'),
    subtype: z.literal('api_retry'),
    error: z.string(),
    error_status: z.number().nullish(),
  }),
  z.object({
    type: z.literal('rate_limit_event'),
    rate_limit_info: z.object({ status: z.string(), resetsAt: z.number().optional() }),
  }),
]);
