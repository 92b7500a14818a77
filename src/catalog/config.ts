import { join } from 'node:path';
import { parseConfig } from '../options/parse.js';
import type { Settings } from '../options/settings.js';
import { readText } from './files.js';

export const CONFIG_FILE = '.gantry/config.toml';

export function readConfig(repositoryRoot: string): Partial<Settings> {
  const text = readText(join(repositoryRoot, CONFIG_FILE), CONFIG_FILE);
  return text === undefined ? {} : parseConfig(text, CONFIG_FILE);
}
