#!/usr/bin/env node
import { readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Refusal } from '../pattern/refusal.js';
import type { Context } from './context.js';
import { EXIT_CODE } from './exit-code.js';

const STDOUT = 1;

main(process.argv.slice(2)).catch((error: unknown) => {
  const refused = error instanceof Refusal;
  process.stderr.write(`gantry: ${refused ? error.message : describeCrash(error)}\n`);
  process.exitCode = refused ? EXIT_CODE.refused : EXIT_CODE.crashed;
});

async function main(args: string[]): Promise<void> {
  if (process.platform === 'win32') {
    throw new Refusal('Windows is not supported. Run Gantry on Linux or macOS, or inside WSL.');
  }
  const packageRoot = realpathSync(join(dirname(fileURLToPath(import.meta.url)), '..', '..'));
  const { version } = JSON.parse(readFileSync(join(packageRoot, 'package.json'), 'utf8')) as { version: string };
  // Even opening `process.stdout` would be a tenth of the time that this takes.
  if (args.length === 1 && args[0] === '--version') return writeFileSync(STDOUT, `${version}\n`);

  const context = readContext(packageRoot, version);
  // A reader that has gone away, such as `head` or a closed terminal, must not end a run in the middle of a step.
  for (const stream of [context.stdout, context.stderr]) stream.on('error', () => {});

  // Loaded late so that `--version` initialises nothing.
  const { runProgram } = await import('./program.js');
  await runProgram(args, context);
}

function readContext(packageRoot: string, version: string): Context {
  return {
    env: { ...process.env },
    cwd: process.cwd(),
    packageRoot,
    version,
    get stdin() {
      return process.stdin;
    },
    stdout: process.stdout,
    stderr: process.stderr,
    setExitCode: (code) => (process.exitCode = code),
  };
}

function describeCrash(error: unknown): string {
  const cause = error instanceof Error ? error.message : String(error);
  const detail = process.env.GANTRY_DEBUG && error instanceof Error ? error.stack : undefined;
  return `${detail ?? cause}
A run loses nothing by this: once the cause is fixed, the same command continues from its last recorded step.
If this looks like a fault in Gantry, report it with the trace that GANTRY_DEBUG=1 prints.`;
}
