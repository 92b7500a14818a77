import type { ChildEnding } from '../process/child.js';
import { describeEnding } from '../process/launch.js';
import type { Agent, SessionEnding, SessionRequest, SessionResult } from './agent.js';

/** `EX_TEMPFAIL` in sysexits.h. */
const PROVIDER_FAULT = 75;
const LONGEST_REPLY = 256 * 1024;

/** Any other agent: shell text that reads the prompt on standard input and replies on standard output. */
export function commandAgent(command: string, modelHosts: readonly string[]): Agent {
  return {
    name: 'command',
    run: (request) => request.network.allow(modelHosts).then(() => runCommand(command, request)),
  };
}

async function runCommand(command: string, request: SessionRequest): Promise<SessionResult> {
  if (request.conversation) return { ending: { kind: 'no-conversation' }, reply: '' };

  let reply = '';
  const lastLine = { stdout: '', stderr: '' };
  const exit = await request.launch({
    command: 'bash',
    args: ['-c', command],
    cwd: request.cwd,
    env: { ...request.env, GANTRY_MODEL: request.model ?? '' },
    input: request.prompt,
    timeoutMs: request.timeoutMs,
    signal: request.signal,
    onLine: (line, stream) => {
      request.onActivity(line);
      if (line !== '') lastLine[stream] = line;
      if (stream === 'stdout') reply += `${line}\n`;
      if (reply.length > 2 * LONGEST_REPLY) reply = reply.slice(-LONGEST_REPLY);
    },
  });

  return { ending: endingOf(exit, lastLine.stderr || lastLine.stdout), reply: reply.slice(-LONGEST_REPLY).trim() };
}

function endingOf(exit: ChildEnding, lastLine: string): SessionEnding {
  if (exit.kind === 'interrupted') return exit;
  if (exit.kind === 'timed-out') return { kind: 'dead', reason: 'The agent command timed out', timedOut: true };
  if (exit.kind !== 'exited') return { kind: 'dead', reason: `The agent command ${describeEnding(exit)}` };
  if (exit.code === 0) return { kind: 'finished' };

  const detail = lastLine === '' ? '' : `: ${lastLine.slice(0, 500)}`;
  return exit.code === PROVIDER_FAULT
    ? { kind: 'provider-fault', reason: `The agent command reported a provider fault${detail}`, transient: false }
    : { kind: 'dead', reason: `The agent command ${describeEnding(exit)}${detail}` };
}
