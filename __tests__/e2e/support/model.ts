import { createRequire } from 'node:module';
import { join } from 'node:path';
import { packages } from './tools.js';

const { LLMock } = createRequire(join(packages, 'index.js'))('@copilotkit/aimock');

export const MODEL_KEY = 'sk-dummy-4f1c9e7a2b6d8035e2e';

/** What every answer is said to have used. */
export const USAGE = { input: 1000, output: 100 };

/** For each CLI, a model whose tool calls the server can speak. */
export const MODELS = { claude: 'claude-sonnet-4-6', codex: 'gpt-5.5', opencode: 'anthropic/claude-sonnet-4-6' };

const SHELL_TOOLS = {
  Bash: (command) => ({ command }),
  bash: (command) => ({ command, description: 'Do the work' }),
  exec_command: (cmd) => ({ cmd, yield_time_ms: 30_000 }),
};

/** A scripted model on loopback, which speaks Anthropic's and OpenAI's protocols to the real agent CLIs, and takes only `MODEL_KEY`. */
export class Model {
  /** Each request as `{ model, prompt, history, oneShot, toolResult }`. */
  turns = [];

  /**
   * `script` is given each turn, and answers `{ run: 'shell text' }`, `{ call: { name } }`, `{ say: 'text' }` or
   * `{ fail: { status, type, message } }`. By default it plays the project's scripted agent: see `playing`.
   */
  static async serve(project, script = playing(project)) {
    const model = new Model();
    model.script = script;

    const server = new LLMock({ host: '127.0.0.1', port: 0, auth: { apiKeys: [MODEL_KEY] } });
    server.on({ predicate: () => true }, (request) => model.#answer(request));
    model.url = await server.start();
    project.onClose(() => server.stop());
    return model;
  }

  /** Points an agent CLI at this server, with no key. */
  address(agent) {
    return {
      claude: { ANTHROPIC_BASE_URL: this.url, CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1' },
      codex: { OPENAI_BASE_URL: `${this.url}/v1` },
      opencode: {
        OPENCODE_CONFIG_CONTENT: JSON.stringify({
          provider: { anthropic: { options: { baseURL: `${this.url}/v1` } } },
        }),
        OPENCODE_DISABLE_MODELS_FETCH: '1',
        OPENCODE_DISABLE_LSP_DOWNLOAD: '1',
        OPENCODE_DISABLE_DEFAULT_PLUGINS: '1',
        npm_config_offline: 'true',
      },
    }[agent];
  }

  /** The address and a dummy key. */
  env(agent) {
    return { ...this.address(agent), [agent === 'codex' ? 'OPENAI_API_KEY' : 'ANTHROPIC_API_KEY']: MODEL_KEY };
  }

  async #answer(request) {
    const messages = request.messages.filter(({ role }) => role !== 'system');
    const shell = request.tools?.map((tool) => tool.function?.name).find((name) => name in SHELL_TOOLS);
    const turn = {
      model: request.model,
      prompt: textOf(messages.findLast(({ role }) => role === 'user')),
      history: messages.map(textOf).join('\n'),
      oneShot: shell === undefined,
      toolResult: messages.at(-1).role === 'tool' ? textOf(messages.at(-1)) : undefined,
    };
    this.turns.push(turn);

    const { run, call, say, fail } = await this.script(turn);
    if (fail) return { status: fail.status, error: { type: fail.type, code: fail.type, message: fail.message } };

    const usage = { input_tokens: USAGE.input, output_tokens: USAGE.output };
    if (call) return { toolCalls: [{ arguments: '{}', ...call }], usage };
    if (run === undefined) return { content: say, usage };
    return { toolCalls: [{ name: shell, arguments: JSON.stringify(SHELL_TOOLS[shell](run)) }], usage };
  }
}

/** A script for one session: it runs `command` through the CLI's shell tool, then says `reply`. */
export function running(command, reply = 'The work is done.') {
  return (turn) => (turn.toolResult === undefined ? { run: command } : { say: reply });
}

/**
 * A script for a whole run. Each session runs what `project.agent(…)` set, which knows the step from its environment,
 * so no test depends on a prompt's wording. `decorate` answers each one-shot's prompt.
 */
export function playing(project, decorate = () => 'Do the scripted work') {
  const session = running(`${project.agentCommand} </dev/null`);
  return (turn) => (turn.oneShot ? { say: decorate(turn.prompt) } : session(turn));
}

function textOf({ content }) {
  return Array.isArray(content) ? content.map((part) => part.text ?? '').join('\n') : (content ?? '');
}
