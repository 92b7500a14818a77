import { createWriteStream, mkdirSync, type WriteStream } from 'node:fs';
import { dirname } from 'node:path';
import { finished } from 'node:stream/promises';
import type { Launch } from '../../process/child.js';

/** No real session comes near this. It keeps a runaway one from filling the disk, and fits into the artifact. */
const MOST_BYTES = 60 * 1024 * 1024;

/**
 * Appends all that the child prints to `file`, redacted and as one JSON object a line: a `gantry.session` line, then
 * the agent's own events as they are, and any other line as a `gantry.output`.
 */
export function withTranscript(launch: Launch, file: string, session: { agent: string; model?: string }): Launch {
  return async (request) => {
    const heading = JSON.stringify({ type: 'gantry.session', ...session, at: new Date().toISOString() });
    let out: WriteStream | undefined;
    let bytes = 0;

    const keep = (text: string, stream: string): void => {
      if (bytes > MOST_BYTES) return;
      const line =
        stream === 'stdout' && isEvent(text) ? text : JSON.stringify({ type: 'gantry.output', stream, text });
      bytes += Buffer.byteLength(line) + 1;
      out ??= open(file, heading);
      out.write(bytes > MOST_BYTES ? '{"type":"gantry.truncated"}\n' : `${line}\n`);
    };

    try {
      return await launch({
        ...request,
        onLine(line, stream) {
          keep(line, stream);
          request.onLine(line, stream);
        },
      });
    } finally {
      if (out) await finished(out.end()).catch(() => {});
    }
  };
}

/** A transcript that cannot be written is no reason to lose a paid session. */
function open(file: string, heading: string): WriteStream {
  try {
    mkdirSync(dirname(file), { recursive: true });
  } catch {
    // The stream then fails too.
  }
  const out = createWriteStream(file, { flags: 'a' }).on('error', () => {});
  out.write(`${heading}\n`);
  return out;
}

function isEvent(line: string): boolean {
  try {
    return line.startsWith('{') && Boolean(JSON.parse(line));
  } catch {
    return false;
  }
}
