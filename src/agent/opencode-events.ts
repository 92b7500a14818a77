import { createHash } from 'node:crypto';
import * as z from 'zod';
import type { SessionRequest } from './agent.js';
import { conversationId } from './conversation.js';
import type { Cause } from './fault.js';
import { ToolInput, type Transcript } from './transcript.js';

/** Its own types of error. An `APIError` is left to the status and the words. */
const CAUSES: Readonly<Record<string, Cause>> = {
  ProviderAuthError: 'key',
  ProviderModelNotFoundError: 'model',
  ContextOverflowError: 'request',
  MessageOutputLengthError: 'request',
};

const DENIED = /rejected permission|rule which prevents/;

/** Goes into our id for a conversation, and tells the folder that it began in. */
export function folderMark({ cwd }: SessionRequest): number {
  return createHash('sha256').update(cwd).digest().readUInt32BE();
}

/** Reads the output of `opencode run --format json`. */
export function opencodeReader(transcript: Transcript, request: SessionRequest): (json: unknown) => void {
  return (json) => {
    const event = Event.safeParse(json).data;
    if (!event) return;
    if ('sessionID' in event) transcript.conversation = conversationId(event.sessionID, [folderMark(request)]);
    switch (event.type) {
      case 'step_start':
        return transcript.continues();
      case 'text':
        return transcript.said(event.part.text);
      case 'tool_use': {
        const { input, error = '' } = event.part.state;
        if (DENIED.test(error)) transcript.refused(event.part.tool, input);
        transcript.used(event.part.tool, input);
        return transcript.remarked(error);
      }
      case 'step_finish':
        return readStep(event, transcript);
      case 'error': {
        const { name, data } = event.error;
        return transcript.failed({ message: data?.message ?? name, status: data?.statusCode, cause: CAUSES[name] });
      }
    }
  };
}

const count = z.number().catch(0);

const StepFinish = z.object({
  type: z.literal('step_finish'),
  sessionID: z.string(),
  part: z.object({
    reason: z.string(),
    cost: z.number().optional(),
    tokens: z.object({ input: count, output: count, reasoning: count, cache: z.object({ read: count, write: count }) }),
  }),
});

const Event = z.discriminatedUnion('type', [
  StepFinish,
  z.object({ type: z.literal('step_start'), sessionID: z.string() }),
  z.object({ type: z.literal('text'), part: z.object({ text: z.string() }) }),
  z.object({
    type: z.literal('tool_use'),
    part: z.object({ tool: z.string(), state: z.object({ input: ToolInput, error: z.string().optional() }) }),
  }),
  z.object({
    type: z.literal('error'),
    error: z.object({
      name: z.string(),
      data: z.object({ message: z.string().optional(), statusCode: z.number().optional() }).optional(),
    }),
  }),
]);

/** It has no closing event, so the reason why the model stopped is all there is to go by. */
function readStep({ part }: z.infer<typeof StepFinish>, transcript: Transcript): void {
  const { input, output, reasoning, cache } = part.tokens;
  transcript.spent({ input: input + cache.read + cache.write, output: output + reasoning, costUsd: part.cost });

  switch (part.reason) {
    case 'stop':
      return transcript.finished('apparent');
    case 'tool-calls':
      return transcript.continues();
    case 'unknown':
    case 'other':
      return transcript.troubled({ message: 'the reply broke off', cause: 'unavailable' });
    default:
      return transcript.remarked(`The model's reply was cut short: ${part.reason}`);
  }
}
