import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { McpServer } from '../options/stage.js';
import type { Environment } from '../process/child.js';
import { hostOf } from '../process/network.js';
import type { SessionRequest } from './agent.js';
import type { AgentCli, Surroundings } from './cli.js';
import { codexReader, rolloutWatcher } from './codex-events.js';
import { earlierConversation } from './conversation.js';

const KEYS = ['OPENAI_API_KEY', 'CODEX_API_KEY'];

export const codex: AgentCli = {
  name: 'codex',
  npm: { name: '@openai/codex', version: '0.177.3' },
  keys: KEYS,
  secrets: [...KEYS, 'AZURE_OPENAI_API_KEY'],
  clouds: () => [],
  inputs: ['openai-api-key'],
  homeVariables: ['CODEX_HOME'],
  settingsFiles: [
    '.codex/config.toml',
    '.codex/AGENTS.md',
    '.codex/AGENTS.override.md',
    '.codex/hooks.json',
    '.agents',
  ],
  instructionFiles: ['AGENTS.md', 'AGENTS.override.md', '.codex', '.agents'],
  login: { command: 'codex login', status: ['login', 'status'], signedIn: /^Logged in/m },
  conversationGone: /no rollout found|session not found/i,
  cheapModel: () => 'gpt-6-luna',

  configFiles: [],
  upstreams(env, _, surroundings) {
    const key = env.OPENAI_BASE_URL ? env.OPENAI_API_KEY || env.CODEX_API_KEY : apiKey(env, surroundings);
    const baseUrl = env.OPENAI_BASE_URL || 'https://api.openai.com/v1';
    return key ? [{ provider: 'openai', baseUrl, keys: { OPENAI_API_KEY: key } }] : [];
  },
  relayVariables: ([endpoint]) => ({ OPENAI_BASE_URL: endpoint?.baseUrl, ...endpoint?.keys }),
  loginHosts: (env) => [...hostOf(env.OPENAI_BASE_URL), 'chatgpt.com', 'auth.openai.com', 'api.openai.com'],

  invocation(request, surroundings) {
    const { model, conversation, env, options, oneShot, network } = request;
    const settings = [
      'approval_policy="never"',
      'check_for_update_on_startup=false',
      'analytics.enabled=false',
      // A login shell would reset the `PATH` that the workflow's earlier steps built.
      'allow_login_shell=false',
      `shell_environment_policy.exclude=${JSON.stringify(KEYS)}`,
      ...gateway(env),
      ...(network.isRestricted ? ['features.plugins=false'] : []),
      ...(oneShot ? [] : Object.entries(options?.mcp ?? {}).flatMap(([name, server]) => mcpServer(name, server, env))),
    ];
    return {
      args: [
        ...['exec', '--json', '--skip-git-repo-check', ...settings.flatMap((setting) => ['-c', setting])],
        ...(model ? ['--model', model] : []),
        ...(surroundings.onRunner ? ['--ignore-user-config', '--ignore-rules'] : []),
        ...(oneShot ? ONE_SHOT : permissions(request, surroundings)),
        ...(options?.effort ? ['-c', `model_reasoning_effort=${JSON.stringify(options.effort)}`] : []),
        ...(options?.args ?? []),
        ...(conversation ? [conversation.mode === 'fork' ? 'fork' : 'resume', earlierConversation(request).own] : []),
        '-',
      ],
      env: { CODEX_API_KEY: apiKey(env, surroundings) },
    };
  },

  reader: codexReader,
  usageWatcher: (transcript, { env }) => rolloutWatcher(join(homeOf(env), 'sessions'), transcript),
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
  const loggedIn = !onRunner && existsSync(join(homeOf(env), 'auth.json'));
  return env.CODEX_API_KEY || (loggedIn ? undefined : env.OPENAI_API_KEY);
}

function gateway(env: Environment): string[] {
  if (!env.OPENAI_BASE_URL) return [];
  const key = KEYS.find((name) => env[name]) ?? KEYS[0];
  const provider = `name="gateway", base_url=${JSON.stringify(env.OPENAI_BASE_URL)}, env_key="${key}", wire_api="responses"`;
  return ['model_provider="gantry"', `model_providers.gantry={${provider}}`];
}

function homeOf(env: Environment): string {
  return env.CODEX_HOME ?? join(env.HOME ?? '/', '.codex');
}

/** JSON's strings and lists of them are TOML too. */
function mcpServer(name: string, server: McpServer, env: Environment): string[] {
  const table = (entries: object): string =>
    `{${Object.entries(entries)
      .map((pair) => pair.map((part) => JSON.stringify(part)).join('='))
      .join(', ')}}`;
  // The other CLIs pass their whole environment on, and this one only what is listed.
  const inherited = Object.keys(env).filter((variable) => !KEYS.includes(variable));
  const values =
    'command' in server
      ? { command: server.command, args: server.args, env_vars: inherited }
      : { url: server.url, bearer_token_env_var: server['token-env'] };
  return [
    ...Object.entries({ ...values, default_tools_approval_mode: 'approve' })
      .filter(([, value]) => value !== undefined)
      .map(([key, value]) => `${key}=${JSON.stringify(value)}`),
    ...('command' in server ? [`env=${table(server.env ?? {})}`] : []),
  ].map((setting) => `mcp_servers.${name}.${setting}`);
}
