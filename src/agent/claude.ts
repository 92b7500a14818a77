import * as z from 'zod';
import type { McpServer } from '../options/stage.js';
import type { Environment } from '../process/child.js';
import { hostOf } from '../process/network.js';
import type { SessionRequest } from './agent.js';
import { claudeReader } from './claude-events.js';
import type { AgentCli } from './cli.js';
import { earlierConversation } from './conversation.js';

const API = 'https://api.anthropic.com';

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
    'ANTHROPIC_FEDERATION_RULE_ID',
  ],
  secrets: [
    'ANTHROPIC_API_KEY',
    'CLAUDE_CODE_OAUTH_TOKEN',
    'ANTHROPIC_AUTH_TOKEN',
    'ANTHROPIC_FOUNDRY_API_KEY',
    'AWS_BEARER_TOKEN_BEDROCK',
    'ANTHROPIC_IDENTITY_TOKEN',
    'ANTHROPIC_IDENTITY_TOKEN_FILE',
  ],
  clouds: (env) => cloudsInUse(env).map(({ cloud }) => cloud),
  inputs: ['anthropic-api-key', 'claude-code-oauth-token'],
  homeVariables: ['CLAUDE_CONFIG_DIR'],
  settingsFiles: ['settings.json', 'CLAUDE.md', 'rules', 'skills', 'agents', 'commands'].map(
    (name) => `.claude/${name}`,
  ),
  instructionFiles: ['CLAUDE.md', 'CLAUDE.local.md', '.claude', '.mcp.json'],
  login: { command: 'claude auth login', status: ['auth', 'status'], signedIn: /"loggedIn": *true/ },
  conversationGone: /No conversation found|valid session ID/,
  // After SIGINT it still reports what the session cost. After SIGTERM it does not.
  stopSignal: 'SIGINT',
  cheapModel: () => 'haiku',

  isAlias: (model) => /^(default|best|fable|opus|opusplan|sonnet|haiku)(\[1m\])?$/i.test(model),

  configFiles: ['.claude/settings.json'],
  upstreams(given, [settings]) {
    const env = { ...given, ...Settings.safeParse(settings).data?.env };
    const keys = ['ANTHROPIC_API_KEY', 'ANTHROPIC_AUTH_TOKEN'].flatMap((name) =>
      given[name] ? [[name, given[name]] as const] : [],
    );
    if (keys.length === 0 || cloudsInUse(env).length > 0) return [];
    return [{ provider: 'anthropic', baseUrl: env.ANTHROPIC_BASE_URL || API, keys: Object.fromEntries(keys) }];
  },
  relayVariables: ([endpoint]) => ({ ANTHROPIC_BASE_URL: endpoint?.baseUrl, ...endpoint?.keys }),
  loginHosts(env) {
    const ofClouds = cloudsInUse(env).flatMap(({ hosts }) => hosts(env));
    const gateways = Object.keys(env).filter((name) => /^ANTHROPIC_(\w+_)?BASE_URL$/.test(name));
    return [
      ...gateways.flatMap((name) => hostOf(env[name])),
      ...(ofClouds.length > 0 ? ofClouds : [...hostOf(API), 'platform.claude.com']),
    ];
  },

  invocation(request, { onRunner, relayed }) {
    const { model, options, oneShot, budget, env, network } = request;
    return {
      args: [
        ...['--print', '--output-format', 'stream-json', '--verbose'],
        ...(model ? ['--model', model] : []),
        ...(options?.['fallback-model'] && options['fallback-model'] !== model
          ? ['--fallback-model', options['fallback-model']]
          : []),
        ...(options?.effort ? ['--effort', options.effort] : []),
        ...(budget ? ['--max-budget-usd', String(Math.max(Math.ceil(budget.leftUsd() * 1e6), 1) / 1e6)] : []),
        ...(onRunner ? ['--setting-sources', 'project', '--strict-mcp-config'] : []),
        // A settings file's variables win over the environment, and these win over a file's.
        ...(relayed ? ['--settings', JSON.stringify({ env: { ANTHROPIC_BASE_URL: env.ANTHROPIC_BASE_URL } })] : []),
        ...(oneShot ? ONE_SHOT : sessionArguments(request)),
        ...(options?.args ?? []),
      ],
      env: {
        DISABLE_AUTOUPDATER: '1',
        // Its memory would carry the builder's account of the work over to the reviewer.
        CLAUDE_CODE_DISABLE_AUTO_MEMORY: '1',
        // Work that it put off or put in the background would die with the turn.
        CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: '1',
        CLAUDE_CODE_DISABLE_CRON: '1',
        // Set when Gantry itself was started from Claude Code, which some versions take for forbidden nesting.
        CLAUDECODE: undefined,
        ...((relayed || network.isRestricted) && { CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1' }),
        ...(oneShot && { CLAUDE_CODE_MAX_RETRIES: '1' }),
      },
      message: oneShot ? undefined : userMessage,
    };
  },

  reader: claudeReader,
};

const Settings = z.object({ env: z.record(z.string(), z.coerce.string()) });

const CLOUDS = [
  {
    variable: 'CLAUDE_CODE_USE_BEDROCK',
    cloud: 'aws',
    hosts: ({ AWS_REGION: region = 'us-east-1' }: Environment) =>
      ['bedrock-runtime', 'bedrock', 'sts'].map((service) => `${service}.${region}.amazonaws.com`),
  },
  {
    variable: 'CLAUDE_CODE_USE_VERTEX',
    cloud: 'google',
    hosts: ({ CLOUD_ML_REGION: region = 'us-east5' }: Environment) =>
      ['aiplatform', `${region}-aiplatform`, 'oauth2', 'sts', 'iamcredentials'].map((api) => `${api}.googleapis.com`),
  },
  {
    variable: 'CLAUDE_CODE_USE_FOUNDRY',
    cloud: 'azure',
    hosts: (env: Environment) => [
      `${env.ANTHROPIC_FOUNDRY_RESOURCE}.services.ai.azure.com`,
      'login.microsoftonline.com',
    ],
  },
] as const;

function cloudsInUse(env: Environment): (typeof CLOUDS)[number][] {
  return CLOUDS.filter(({ variable }) => /^(1|true|yes|on)$/i.test(env[variable]?.trim() ?? ''));
}

const ONE_SHOT = ['--tools', '', '--safe-mode', '--no-session-persistence'];
const TOOLS = ['Bash', 'Read', 'Edit', 'Write', 'WebFetch', 'WebSearch'];

function sessionArguments(request: SessionRequest): string[] {
  const { writable, conversation, options } = request;
  const servers = Object.entries(options?.mcp ?? {});
  const mcpServers = Object.fromEntries(servers.map(([name, server]) => [name, mcpServer(server)]));
  return [
    ...['--input-format', 'stream-json'],
    // Skipping permissions altogether is refused for root, which is what a container job runs as.
    ...['--permission-mode', 'acceptEdits'],
    ...['--allowedTools', [...TOOLS, ...servers.map(([name]) => `mcp__${name}`)].join(',')],
    ...(servers.length > 0 ? ['--mcp-config', JSON.stringify({ mcpServers })] : []),
    ...writable.flatMap((folder) => ['--add-dir', folder]),
    ...(conversation ? [`--resume=${earlierConversation(request).own}`] : []),
    ...(conversation?.mode === 'fork' ? ['--fork-session'] : []),
  ];
}

function mcpServer(server: McpServer): object {
  if ('command' in server) return server;
  const { url, 'token-env': variable } = server;
  return { type: 'http', url, headers: variable && { Authorization: `Bearer \${${variable}}` } };
}

function userMessage(content: string): string {
  return JSON.stringify({ type: 'user', message: { role: 'user', content }, parent_tool_use_id: null });
}
