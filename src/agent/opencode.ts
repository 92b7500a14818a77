import * as z from 'zod';
import type { McpServer } from '../options/stage.js';
import type { Environment } from '../process/child.js';
import { hostOf } from '../process/network.js';
import type { AgentCli, Cloud } from './cli.js';
import { earlierConversation } from './conversation.js';
import { folderMark, opencodeReader } from './opencode-events.js';
import { parseConfig } from './json.js';
import type { Upstream } from './relay/relay.js';

const CHEAP_MODELS = [
  { provider: 'anthropic', key: 'ANTHROPIC_API_KEY', model: 'anthropic/claude-haiku-4-5' },
  { provider: 'openai', key: 'OPENAI_API_KEY', model: 'openai/gpt-6-luna' },
];

/** By its id for each: the variables that hold a key, and the API's address. */
const PROVIDERS: Readonly<Record<string, { keys: string[]; api: string; apiVariable?: string }>> = {
  anthropic: { keys: ['ANTHROPIC_API_KEY'], api: 'https://api.anthropic.com/v1', apiVariable: 'ANTHROPIC_BASE_URL' },
  openai: { keys: ['OPENAI_API_KEY'], api: 'https://api.openai.com/v1', apiVariable: 'OPENAI_BASE_URL' },
  opencode: { keys: ['OPENCODE_API_KEY'], api: 'https://opencode.ai/zen/v1' },
  'opencode-go': { keys: ['OPENCODE_API_KEY'], api: 'https://opencode.ai/zen/go/v1' },
  openrouter: { keys: ['OPENROUTER_API_KEY'], api: 'https://openrouter.ai/api/v1' },
  google: {
    keys: ['GOOGLE_GENERATIVE_AI_API_KEY', 'GEMINI_API_KEY'],
    api: 'https://generativelanguage.googleapis.com/v1beta',
  },
  groq: { keys: ['GROQ_API_KEY'], api: 'https://api.groq.com/openai/v1' },
  mistral: { keys: ['MISTRAL_API_KEY'], api: 'https://api.mistral.ai/v1' },
  deepseek: { keys: ['DEEPSEEK_API_KEY'], api: 'https://api.deepseek.com' },
  xai: { keys: ['XAI_API_KEY'], api: 'https://api.x.ai/v1' },
};

const CLOUDS: Readonly<Record<string, Cloud>> = { 'amazon-bedrock': 'aws', 'google-vertex': 'google', azure: 'azure' };

const KEYS = [
  ...new Set(Object.values(PROVIDERS).flatMap(({ keys }) => keys)),
  'AWS_BEARER_TOKEN_BEDROCK',
  'OPENCODE_CONFIG_CONTENT',
];

const OWN_FILES = ['opencode.json', 'opencode.jsonc'];
const OWN_FOLDERS = ['agent', 'command', 'mode', 'plugin', 'skill', 'tool'].flatMap((name) => [name, `${name}s`]);

export const opencode: AgentCli = {
  name: 'opencode',
  npm: { name: 'opencode-ai', version: '1.19.5' },
  keys: KEYS,
  secrets: KEYS,
  clouds: (_, models) =>
    Object.entries(CLOUDS).flatMap(([id, cloud]) => (models.some((model) => model.startsWith(id)) ? cloud : [])),
  inputs: ['anthropic-api-key', 'openai-api-key'],
  homeVariables: [],
  settingsFiles: ['.config/opencode', '.opencode'].flatMap((folder) =>
    [...OWN_FILES, ...OWN_FOLDERS, 'config.json', 'AGENTS.md'].map((name) => `${folder}/${name}`),
  ),
  instructionFiles: ['AGENTS.md', 'CLAUDE.md', 'CONTEXT.md', '.opencode', '.agents', ...OWN_FILES],
  login: {
    command: 'opencode auth login',
    status: ['auth', 'list'],
    signedIn: /\b[1-9]\d* (credential|environment variable)/,
  },
  conversationGone: /Session not found/,
  // It hangs on a conversation that began in another folder.
  canContinue: (request) =>
    request.conversation?.mode === 'fork' ||
    earlierConversation(request).totals.every((mark) => mark === folderMark(request)),

  /** It stays with the sessions' provider, which is the one that the project's code is known to go to. */
  cheapModel: (env, sessionModel) =>
    CHEAP_MODELS.find(({ provider, key }) => (sessionModel ? sessionModel.startsWith(`${provider}/`) : env[key]))
      ?.model ?? sessionModel,

  configFiles: [...OWN_FILES, ...OWN_FILES.map((name) => `.opencode/${name}`)],
  upstreams,
  relayVariables(endpoints, env) {
    const config = inlineConfig(env);
    const provider = { ...config.provider };
    for (const { provider: id, baseUrl, keys } of endpoints) {
      provider[id] = { ...provider[id], options: { ...provider[id]?.options, baseURL: baseUrl, ...keys } };
    }
    const { AWS_BEARER_TOKEN_BEDROCK } = env;
    return { OPENCODE_CONFIG_CONTENT: JSON.stringify({ ...config, provider }), AWS_BEARER_TOKEN_BEDROCK };
  },
  loginHosts: (env) =>
    Object.values(inlineConfig(env).provider ?? {}).flatMap(({ options }) => hostOf(options?.baseURL)),

  invocation: ({ model, conversation, oneShot, env, options, network }, { onRunner }) => ({
    args: [
      // Without a title it pays a model to think of one.
      ...['run', '--format', 'json', '--auto', '--title', 'Gantry'],
      ...(model ? ['--model', model] : []),
      ...(options?.effort ? ['--variant', options.effort] : []),
      ...(onRunner || oneShot ? ['--pure'] : []),
      ...(conversation ? [`--session=${conversation.id.split(':')[0]}`] : []),
      ...(conversation?.mode === 'fork' ? ['--fork'] : []),
      ...(options?.args ?? []),
    ],
    env: {
      OPENCODE_DISABLE_AUTOUPDATE: '1',
      // A forked session is given a tool that asks a person, and nobody is there to answer.
      OPENCODE_PERMISSION: oneShot ? '{"*":"deny"}' : (env.OPENCODE_PERMISSION ?? '{"question":"deny"}'),
      ...(network.isRestricted && { OPENCODE_DISABLE_MODELS_FETCH: '1', OPENCODE_DISABLE_LSP_DOWNLOAD: '1' }),
      ...(options?.mcp && !oneShot && { OPENCODE_CONFIG_CONTENT: withServers(env, options.mcp) }),
    },
  }),

  reader: opencodeReader,
};

const Config = z
  .looseObject({
    provider: z.record(
      z.string(),
      z.looseObject({ options: z.looseObject({ baseURL: z.string(), apiKey: z.string() }).partial().optional() }),
    ),
    mcp: z.looseObject({}),
  })
  .partial()
  .catch({});

function inlineConfig(env: Environment): z.infer<typeof Config> {
  return Config.parse(parseConfig(env.OPENCODE_CONFIG_CONTENT));
}

/** Each provider that has a key, the project's own among them. A later configuration wins. */
function upstreams(env: Environment, files: readonly unknown[]): Upstream[] {
  const configs = [...files.map((file) => Config.parse(file)), inlineConfig(env)].map(({ provider = {} }) => provider);
  return [...new Set([PROVIDERS, ...configs].flatMap(Object.keys))].flatMap((provider) => {
    const option = (name: 'baseURL' | 'apiKey'): string | undefined =>
      configs
        .map((config) => config[provider]?.options?.[name])
        .findLast(Boolean)
        ?.replace(/\{env:(\w+)\}/g, (_, variable: string) => env[variable] ?? '');
    const { keys = [], api, apiVariable = '' } = PROVIDERS[provider] ?? {};
    const apiKey = option('apiKey') || keys.map((name) => env[name]).find(Boolean);
    // Claude Code wants this variable without the `/v1` that opencode needs, and one job may run both.
    const baseUrl = option('baseURL') || env[apiVariable]?.replace(/^(\w+:\/\/[^/]+)\/?$/, '$1/v1') || api;
    const isCovered = apiKey && baseUrl && !apiKey.includes('{file:') && !(provider in CLOUDS);
    return isCovered ? { provider, baseUrl, keys: { apiKey } } : [];
  });
}

function withServers(env: Environment, servers: Readonly<Record<string, McpServer>>): string {
  const config = inlineConfig(env);
  const added = Object.entries(servers).map(([name, server]): [string, object] => [name, mcpServer(server)]);
  return JSON.stringify({ ...config, mcp: { ...config.mcp, ...Object.fromEntries(added) } });
}

function mcpServer(server: McpServer): object {
  if ('command' in server)
    return { type: 'local', command: [server.command, ...(server.args ?? [])], environment: server.env };
  const { url, 'token-env': variable } = server;
  return { type: 'remote', url, oauth: false, headers: variable && { Authorization: `Bearer {env:${variable}}` } };
}
