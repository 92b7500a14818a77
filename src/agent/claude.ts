import * as z from 'zod';
import type { SessionRequest } from './agent.js';
import type { AgentCli } from './cli.js';
import { ToolInput, type Transcript } from './transcript.js';

export const claude: AgentCli = {
  name: 'claude',
  npm: { name: '@anthropic-ai/claude-code', version: '2.1.358' },
  keys: [
    'ANTHROPIC_API_KEY',
    'CLAUDE_CODE_OAUTH_TOKEN',
    'ANTHROPIC_AUTH_TOKEN',
    'CLAUDE_CODE_USE_BEDROCK',
    'CLAUDE_CODE_USE_VERTEX',
    'CLAUDE_CODE_USE_FOUNDRY',
  ],
  secrets: [
    'ANTHROPIC_API_KEY',
    'CLAUDE_CODE_OAUTH_TOKEN',
    'ANTHROPIC_AUTH_TOKEN',
    'ANTHROPIC_FOUNDRY_API_KEY',
    'AWS_BEARER_TOKEN_BEDROCK',
  ],
  inputs: ['anthropic-api-key', 'claude-code-oauth-token'],
  homeVariables: ['CLAUDE_CONFIG_DIR'],
  settingsFiles: ['.claude/settings.json'],
  login: { command: 'claude auth login', status: ['auth', 'status'], signedIn: /"loggedIn": *true/ },
  conversationGone: /No conversation found|valid session ID/,
  // After SIGINT it still reports what the session cost. After SIGTERM it does not.
  stopSignal: 'SIGINT',
  cheapModel: () => 'haiku',

  invocation: (request, { onRunner }) => ({
    args: [
      ...['--print', '--output-format', 'stream-json', '--verbose'],
      ...(request.model ? ['--model', request.model] : []),
      ...(onRunner ? ['--setting-sources', 'project', '--strict-mcp-config'] : []),
      ...(request.oneShot ? ONE_SHOT : sessionArguments(request)),
    ],
    env: {
      DISABLE_AUTOUPDATER: '1',
      // Its memory would carry the builder's account of the work over to the reviewer.
      CLAUDE_CODE_DISABLE_AUTO_MEMORY: '1',
      // Set when Gantry itself was started from Claude Code, which some versions take for forbidden nesting.
      CLAUDECODE: undefined,
      ...(request.oneShot && { CLAUDE_CODE_MAX_RETRIES: '1' }),
    },
  }),

  read(json, transcript) {
    const event = Event.safeParse(json).data;
    if (!event) return;
    switch (event.type) {
      case 'assistant':
      case 'user':
        // An error from the provider comes dressed as the assistant's words, and again in the result.
        if (!event.error) readBlocks(event, transcript);
        break;
      case 'system':
        transcript.retried({
          message: [event.error_status, event.error === 'unknown' ? 'no connection' : event.error].join(' '),
          status: event.error_status ?? undefined,
        });
        break;
      case 'result':
        readResult(event, transcript);
    }
  },
};

const ONE_SHOT = ['--tools', '', '--safe-mode', '--no-session-persistence'];

function sessionArguments({ writable, conversation }: SessionRequest): string[] {
  return [
    // Skipping permissions altogether is refused for root, which is what a container job runs as.
    ...['--permission-mode', 'acceptEdits', '--allowedTools', 'Bash,Read,Edit,Write,WebFetch,WebSearch'],
    ...writable.flatMap((folder) => ['--add-dir', folder]),
    ...(conversation ? [`--resume=${conversation.id}`] : []),
    ...(conversation?.mode === 'fork' ? ['--fork-session'] : []),
  ];
}

const Block = z.discriminatedUnion('type', [
  z.object({ type: z.literal('text'), text: z.string() }),
  z.object({ type: z.literal('tool_use'), name: z.string(), input: ToolInput }),
  z.object({ type: z.literal('tool_result'), is_error: z.literal(true), content: z.string() }),
]);

const Message = z.object({
  type: z.enum(['assistant', 'user']),
  error: z.unknown().optional(),
  message: z.object({ content: z.array(Block.optional().catch(undefined)) }),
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
  errors: z.array(z.string()).catch([]),
  api_error_status: z.number().nullish(),
  modelUsage: UsageByModel.optional(),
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
]);

function readBlocks({ type, message }: z.infer<typeof Message>, transcript: Transcript): void {
  for (const block of message.content) {
    if (block?.type === 'text' && type === 'assistant') transcript.said(block.text);
    if (block?.type === 'tool_use') transcript.used(block.name, block.input);
    if (block?.type === 'tool_result') transcript.remarked(block.content);
  }
}

function readResult(result: z.infer<typeof Result>, transcript: Transcript): void {
  transcript.conversation = result.session_id;
  // The totals of a resumed conversation include its earlier sessions, which have been counted already.
  for (const usage of Object.values(result.model_usage_since_last_result ?? result.modelUsage ?? {})) {
    const input = usage.inputTokens + usage.cacheReadInputTokens + usage.cacheCreationInputTokens;
    transcript.spent(input, usage.outputTokens, usage.costUSD);
  }

  if (result.is_error || result.subtype !== 'success') {
    const message = result.result || result.errors.join('; ') || result.subtype;
    transcript.failed({ message, status: result.api_error_status ?? undefined });
  } else {
    transcript.finished = true;
    transcript.reply = result.result ?? transcript.reply;
  }
}
