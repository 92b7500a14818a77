import { PassThrough } from 'node:stream';
import type { Agent, SessionRequest, SessionResult } from './agent.js';
import type { AgentCli, Invocation, Surroundings } from './cli.js';
import { endingOf } from './ending.js';
import type { Failure } from './fault.js';
import { Meter } from './meter.js';
import { loadPrices } from './price.js';
import { connect, upstreamsOf } from './relay/connection.js';
import { parseJson } from './json.js';
import { oneLine, Transcript } from './transcript.js';
import { Watchdog } from './watchdog.js';

/** A CLI that is told to come back later than this would sleep through it, and say nothing. */
const LONGEST_CLI_WAIT_MS = 2 * 60_000;
const USAGE_POLL_MS = 500;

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
  if (asked.conversation && cli.canContinue?.(asked) === false)
    return { ending: { kind: 'no-conversation' }, reply: '' };
  const model = asked.model ?? (asked.oneShot ? cli.cheapModel(asked.env) : undefined);
  const upstreams = await upstreamsOf(cli, asked, surroundings);
  const relayed = surroundings.relay && upstreams.length > 0;
  const meter = new Meter(await loadPrices(), model);
  const transcript = new Transcript(asked, meter, relayed);
  const watchdog = new Watchdog(transcript, asked, surroundings.silenceMs);
  let refusal: Failure | undefined;

  const cleanups = [() => watchdog.close()];
  try {
    const connection = await connect(cli, asked, surroundings, upstreams, {
      leftUsd: () => asked.budget?.leftUsd() ?? Infinity,
      onOverBudget: () => transcript.stop('over-budget'),
      onTraffic: () => watchdog.heard(),
      onUsage(id, used) {
        meter.count(id, used);
        transcript.reportCost();
      },
      onAnswer(failure) {
        refusal = failure && { ...failure, message: oneLine(failure.message) };
        if ((failure?.resetsAt ?? 0) > Date.now() + LONGEST_CLI_WAIT_MS) transcript.stop('hopeless');
      },
    });
    cleanups.push(connection.close);

    const request = { ...asked, model, env: connection.env };
    const invocation = cli.invocation(request, { ...surroundings, relayed });
    const input = openInput(request, invocation);
    cleanups.push(input.close);
    const read = cli.reader(transcript, request);
    const lookForUsage = relayed ? undefined : cli.usageWatcher?.(transcript, request);
    if (lookForUsage) {
      const timer = setInterval(lookForUsage, USAGE_POLL_MS);
      cleanups.push(() => clearInterval(timer));
    }

    const exit = await request.launch({
      command: program,
      args: invocation.args,
      cwd: request.cwd,
      // opencode believes `PWD` rather than its real working directory.
      env: { ...request.env, ...invocation.env, PWD: request.cwd },
      input: input.stream,
      signal: transcript.stopped,
      stopSignal: cli.stopSignal,
      onLine: (line, stream) => {
        const event = stream === 'stdout' && line.startsWith('{') ? parseJson(line) : undefined;
        if (event === undefined) transcript.remarked(line);
        else read(event);
        watchdog.heard();
        if (transcript.isOver || transcript.finish) input.close();
      },
    });
    lookForUsage?.();
    return { ending: endingOf(cli, request, transcript, exit, refusal), ...accountOf(transcript) };
  } finally {
    for (const cleanup of cleanups) cleanup();
  }
}

/** The prompt, and then each note until the turn is over, if the CLI takes any. */
function openInput(
  { prompt, messages }: SessionRequest,
  { message }: Invocation,
): { stream: PassThrough; close: () => void } {
  const stream = new PassThrough();
  if (!message) return { stream: stream.end(prompt), close: () => {} };

  const send = (text: string): void => void stream.write(`${message(text)}\n`);
  send(prompt);
  const unsubscribe = messages?.(send);
  return {
    stream,
    close() {
      if (stream.writableEnded) return;
      unsubscribe?.();
      stream.end();
    },
  };
}

function accountOf({
  reply,
  spend,
  conversation,
  underway,
  finish,
  denied,
  meter,
}: Transcript): Omit<SessionResult, 'ending'> {
  return {
    reply,
    costUsd: spend?.costUsd,
    tokens: spend && { input: spend.input, output: spend.output },
    conversation: underway || finish ? conversation : undefined,
    denied: denied.size > 0 ? [...denied] : undefined,
    unpriced: spend?.costUsd ? undefined : meter.unpriced,
  };
}
