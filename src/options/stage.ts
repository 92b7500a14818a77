import * as z from 'zod';
import { filled } from '../pattern/schema/words.js';
import { AGENT_NAMES } from './values.js';

const McpServer = z.union(
  [
    z.strictObject({
      command: filled,
      args: z.array(z.string()).optional(),
      env: z.record(z.string(), z.string()).optional(),
    }),
    // The ledger stores the settings, so a token is named by its variable and never written out.
    z.strictObject({ url: z.url(), 'token-env': z.string().regex(/^\w+$/).optional() }),
  ],
  'must have a command, with any args and env, or a url, with any token-env.',
);
export type McpServer = z.output<typeof McpServer>;

/** One table under `[stages]`. */
export const StageOptions = z
  .strictObject({
    agent: z.enum(AGENT_NAMES),
    model: filled,
    'fallback-model': filled,
    effort: filled,
    args: z.array(z.string()),
    mcp: z.record(z.string().regex(/^[\w-]+$/), McpServer),
  })
  .partial();
export type StageOptions = z.output<typeof StageOptions>;
