import { existsSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import type { Environment } from '../process/child.js';
import type { SessionRequest } from './agent.js';
import type { AgentCli, Surroundings } from './cli.js';
import type { Failure } from './fault.js';
import type { Transcript } from './transcript.js';

const KEYS = ['OPENAI_API_KEY', 'CODEX_API_KEY'];

export const codex: AgentCli = {
  name: 'codex',
  npm: { name: '@openai/codex', version: '0.177.3' },
  keys: KEYS,
  secrets: [...KEYS, 'AZURE_OPENAI_API_KEY'],
  inputs: ['openai-api-key'],
  homeVariables: ['CODEX_HOME'],
  settingsFiles: ['.codex/config.toml'],
  login: { command: 'codex login', status: ['login', 'status'], signedIn: /^Logged in/m },
  conversationGone: /no rollout found|session not found/i,
  cheapModel: () => 'gpt-6-luna',

  invocation(request, surroundings) {
    const { model, conversation, env } = request;
    const settings = [
      'approval_policy="never"',
      'check_for_update_on_startup=false',
      'analytics.enabled=false',
      // A login shell would reset the `PATH` that the workflow's earlier steps built.
      'allow_login_shell=false',
      `shell_environment_policy.exclude=${JSON.stringify(KEYS)}`,
      ...gateway(env),
    ];
    return {
      args: [
        ...['exec', '--json', '--skip-git-repo-check', ...settings.flatMap((setting) => ['-c', setting])],
        ...(model ? ['--model', model] : []),
        ...(surroundings.onRunner ? ['--ignore-user-config', '--ignore-rules'] : []),
        ...(request.oneShot ? ONE_SHOT : permissions(request, surroundings)),
        ...(conversation ? [conversation.mode === 'fork' ? 'fork' : 'resume', earlier(request).thread] : []),
        '-',
      ],
      env: { CODEX_API_KEY: apiKey(env, surroundings) },
    };
  },

  read(json, transcript, request) {
    const event = Event.safeParse(json).data;
    if (!event) return;
    switch (event.type) {
      case 'thread.started':
        transcript.conversation = event.thread_id;
        break;
      case 'item.started':
      case 'item.completed':
        readItem(event, transcript);
        break;
      case 'error':
        // The last of these comes again as `turn.failed`.
        if (event.message.startsWith('Reconnecting')) transcript.retried(failure(event.message));
        break;
      case 'turn.failed':
        transcript.failed(failure(event.error.message));
        break;
      case 'turn.completed': {
        const { input_tokens: input, output_tokens: output } = event.usage;
        const before = earlier(request);
        transcript.spent(input - before.input, output - before.output);
        transcript.conversation = [transcript.conversation, input, output].join(':');
        transcript.finished = true;
      }
    }
  },
};

const ONE_SHOT = [
  ...['--sandbox', 'read-only', '--ephemeral', '-c', 'model_reasoning_effort="low"'],
  ...['-c', 'features.shell_tool=false', '-c', 'web_search="disabled"'],
];

/** On Linux its own sandbox needs user namespaces, which a hosted runner withholds, and may not nest in ours. */
function permissions({ writable }: SessionRequest, { onRunner, sandboxed }: Surroundings): string[] {
  if (process.platform === 'linux' && (onRunner || sandboxed)) return ['--sandbox', 'danger-full-access'];
  return [
    ...['--sandbox', 'workspace-write', '-c', 'sandbox_workspace_write.network_access=true'],
    ...writable.flatMap((folder) => ['--add-dir', folder]),
  ];
}

/** `codex exec` reads only its own variable, and prefers it to a login, which a person may want to use instead. */
function apiKey(env: Environment, { onRunner }: Surroundings): string | undefined {
  const loggedIn = !onRunner && existsSync(join(env.CODEX_HOME ?? join(env.HOME ?? '/', '.codex'), 'auth.json'));
  return env.CODEX_API_KEY || (loggedIn ? undefined : env.OPENAI_API_KEY);
}

function gateway(env: Environment): string[] {
  if (!env.OPENAI_BASE_URL) return [];
  const key = KEYS.find((name) => env[name]) ?? KEYS[0];
  const provider = `name="gateway", base_url=${JSON.stringify(env.OPENAI_BASE_URL)}, env_key="${key}", wire_api="responses"`;
  return ['model_provider="gantry"', `model_providers.gantry={${provider}}`];
}

/** Codex counts tokens over a whole conversation, so our id for one carries the counts at which it stood. */
function earlier({ conversation }: SessionRequest): { thread: string; input: number; output: number } {
  const [thread = '', input = 0, output = 0] = conversation?.id.split(':') ?? [];
  return { thread, input: Number(input), output: Number(output) };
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
    }),
    z.object({ type: z.literal('file_change'), changes: z.array(z.object({ path: z.string() })) }),
    z.object({ type: z.literal('mcp_tool_call'), tool: z.string() }),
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
    usage: z.object({ input_tokens: z.number(), output_tokens: z.number() }),
  }),
]);

function readItem({ type, item }: z.infer<typeof ItemEvent>, transcript: Transcript): void {
  if (type === 'item.started') {
    if (item.type !== 'command_execution') return;
    return transcript.used('Shell', { command: item.command.replace(/^\S*sh -l?c (['"]?)(.*)\1$/s, '$2') });
  }

  switch (item.type) {
    case 'agent_message':
      return transcript.said(item.text);
    case 'command_execution':
      return item.exit_code ? transcript.remarked(`Exit code ${item.exit_code} ${item.aggregated_output}`) : undefined;
    case 'file_change':
      return item.changes.forEach((change) => transcript.used('Edit', change));
    case 'mcp_tool_call':
      return transcript.used(item.tool, {});
    case 'web_search':
      return transcript.used('Search', item);
    case 'error':
      // Such an item is a warning: the turn continues.
      return transcript.remarked(item.message);
  }
}

function failure(message: string): Failure {
  const status = /status:? (\d{3})\b/.exec(message)?.[1];
  return {
    message: message.replace(/^Reconnecting\S* \d+\/\d+ \((.*)\)$/s, '$1').replace(/, (url|request id): .*/s, ''),
    status: status ? Number(status) : undefined,
  };
}
