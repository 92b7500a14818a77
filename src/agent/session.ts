import { type ChildEnding, isSuccess } from '../process/child.js';
import { describeEnding } from '../process/launch.js';
import type { Agent, SessionEnding, SessionRequest, SessionResult } from './agent.js';
import type { AgentCli, Surroundings } from './cli.js';
import { providerFault } from './fault.js';
import { Transcript } from './transcript.js';

/** The agent that runs `program`, which is where that CLI is installed. */
export function cliAgent(cli: AgentCli, program: string, surroundings: Surroundings): Agent {
  return { name: cli.name, run: (request) => runSession(cli, program, surroundings, request) };
}

async function runSession(
  cli: AgentCli,
  program: string,
  surroundings: Surroundings,
  asked: SessionRequest,
): Promise<SessionResult> {
  const request = { ...asked, model: asked.model ?? (asked.oneShot ? cli.cheapModel(asked.env) : undefined) };
  const transcript = new Transcript(request.cwd, request.onActivity);
  const { args, env } = cli.invocation(request, surroundings);

  const exit = await request.launch({
    command: program,
    args,
    cwd: request.cwd,
    // opencode believes `PWD` rather than its real working directory.
    env: { ...request.env, ...env, PWD: request.cwd },
    input: request.prompt,
    timeoutMs: request.timeoutMs,
    signal: AbortSignal.any([request.signal, transcript.hopeless]),
    stopSignal: cli.stopSignal,
    onLine: (line, stream) => {
      const event = stream === 'stdout' ? parseEvent(line) : undefined;
      if (event === undefined) transcript.remarked(line);
      else cli.read(event, transcript, request);
    },
  });

  const { reply, costUsd, tokens, conversation } = transcript;
  return { ending: endingOf(cli, request, transcript, exit), reply, costUsd, tokens, conversation };
}

function endingOf(cli: AgentCli, request: SessionRequest, transcript: Transcript, exit: ChildEnding): SessionEnding {
  const exitedCleanly = isSuccess(exit);
  if (exitedCleanly && transcript.finished && !transcript.failure) return { kind: 'finished' };
  if (request.signal.aborted) return { kind: 'interrupted' };

  // An error that a CLI reports as we end it only says that we did.
  const reported = exit.kind === 'timed-out' || exit.kind === 'interrupted' ? undefined : transcript.failure;
  const lastWords = reported?.message ?? transcript.lastRemark;
  if (request.conversation && !transcript.underway && cli.conversationGone.test(lastWords)) {
    return { kind: 'no-conversation' };
  }

  const failure = reported ?? transcript.retrying;
  const fault = failure && providerFault(cli.name, failure);
  if (fault) return fault;

  if (reported) return { kind: 'dead', reason: `${cli.name} reported an error: ${lastWords}` };
  if (exit.kind === 'timed-out') return { kind: 'dead', reason: `${cli.name} timed out`, timedOut: true };
  const what = exitedCleanly ? 'exited without a result' : describeEnding(exit);
  const detail = exit.kind === 'exited' && lastWords !== '' ? `: ${lastWords}` : '';
  return { kind: 'dead', reason: `${cli.name} ${what}${detail}` };
}

function parseEvent(line: string): unknown {
  try {
    return line.startsWith('{') ? JSON.parse(line) : undefined;
  } catch {
    return undefined;
  }
}
