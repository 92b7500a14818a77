import * as z from 'zod';
import type { AgentCli } from './cli.js';
import { ToolInput, type Transcript } from './transcript.js';

const CHEAP_MODELS = [
  { provider: 'anthropic', key: 'ANTHROPIC_API_KEY', model: 'anthropic/claude-haiku-4-5' },
  { provider: 'openai', key: 'OPENAI_API_KEY', model: 'openai/gpt-6-luna' },
];

const KEYS = [
  'ANTHROPIC_API_KEY',
  'OPENAI_API_KEY',
  'OPENCODE_API_KEY',
  'OPENROUTER_API_KEY',
  'GOOGLE_GENERATIVE_AI_API_KEY',
  'GEMINI_API_KEY',
  'GROQ_API_KEY',
  'MISTRAL_API_KEY',
  'DEEPSEEK_API_KEY',
  'XAI_API_KEY',
  'AWS_BEARER_TOKEN_BEDROCK',
  'OPENCODE_CONFIG_CONTENT',
];

export const opencode: AgentCli = {
  name: 'opencode',
  npm: { name: 'opencode-ai', version: '1.19.5' },
  keys: KEYS,
  secrets: KEYS,
  inputs: ['anthropic-api-key', 'openai-api-key'],
  homeVariables: [],
  settingsFiles: [],
  login: {
    command: 'opencode auth login',
    status: ['auth', 'list'],
    signedIn: /\b[1-9]\d* (credential|environment variable)/,
  },
  conversationGone: /Session not found/,

  /** It stays with the sessions' provider, which is the one that the project's code is known to go to. */
  cheapModel: (env, sessionModel) =>
    CHEAP_MODELS.find(({ provider, key }) => (sessionModel ? sessionModel.startsWith(`${provider}/`) : env[key]))
      ?.model ?? sessionModel,

  invocation: ({ model, conversation, oneShot, env }, { onRunner }) => ({
    args: [
      // Without a title it pays a model to think of one.
      ...['run', '--format', 'json', '--auto', '--title', 'Gantry'],
      ...(model ? ['--model', model] : []),
      ...(onRunner || oneShot ? ['--pure'] : []),
      ...(conversation ? [`--session=${conversation.id}`] : []),
      ...(conversation?.mode === 'fork' ? ['--fork'] : []),
    ],
    env: {
      OPENCODE_DISABLE_AUTOUPDATE: '1',
      // A forked session is given a tool that asks a person, and nobody is there to answer.
      OPENCODE_PERMISSION: oneShot ? '{"*":"deny"}' : (env.OPENCODE_PERMISSION ?? '{"question":"deny"}'),
    },
  }),

  read(json, transcript) {
    const event = Event.safeParse(json).data;
    if (!event) return;
    switch (event.type) {
      case 'text':
        transcript.said(event.part.text);
        break;
      case 'tool_use':
        transcript.used(event.part.tool, event.part.state.input);
        transcript.remarked(event.part.state.error ?? '');
        break;
      case 'step_finish':
        readStep(event, transcript);
        break;
      case 'error': {
        const { name, data } = event.error;
        transcript.failed({ message: data?.message ?? name, status: data?.statusCode });
      }
    }
  },
};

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

function readStep({ sessionID, part }: z.infer<typeof StepFinish>, transcript: Transcript): void {
  const { input, output, reasoning, cache } = part.tokens;
  transcript.spent(input + cache.read + cache.write, output + reasoning, part.cost);
  transcript.conversation = sessionID;
  // It has no closing event. A step that asked for a tool is never the last.
  transcript.finished = part.reason !== 'tool-calls';
}
