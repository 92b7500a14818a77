import type { AgentName } from '../options/values.js';
import { claude } from './claude.js';
import type { AgentCli } from './cli.js';
import { codex } from './codex.js';
import { opencode } from './opencode.js';

export const CLIS: Readonly<Record<AgentName, AgentCli>> = { claude, codex, opencode };

export function installCommand(name: AgentName): string {
  return `npm install --global ${CLIS[name].npm.name}`;
}
