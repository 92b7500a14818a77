import type { AgentName } from '../options/values.js';
import type { Environment } from '../process/child.js';
import type { SessionRequest } from './agent.js';
import type { Transcript } from './transcript.js';

/** All that Gantry knows about one agent CLI. */
export interface AgentCli {
  /** Also the program's name. */
  readonly name: AgentName;
  readonly npm: { readonly name: string; readonly version: string };
  /** Variables of which any one lets it reach a model, the usual one first. */
  readonly keys: readonly string[];
  /** Every variable that may hold its credentials. No gate gets one. */
  readonly secrets: readonly string[];
  /** The Action's inputs that set them. Each is named as its variable is, in lower case. */
  readonly inputs: readonly string[];
  /** The variables that move the folder of its own state, which must be writable in the sandbox. */
  readonly homeVariables: readonly string[];
  /** The files in the home folder that it obeys, which are read-only in the sandbox. */
  readonly settingsFiles: readonly string[];
  /** How a person signs in instead, and the arguments whose output tells whether they have. */
  readonly login: { readonly command: string; readonly status: readonly string[]; readonly signedIn: RegExp };
  /** What it says when asked to continue a conversation that it does not have. */
  readonly conversationGone: RegExp;
  readonly stopSignal?: NodeJS.Signals;
  cheapModel(env: Environment, sessionModel?: string): string | undefined;
  invocation(request: SessionRequest, surroundings: Surroundings): { args: string[]; env: Environment };
  /** Takes one line of its JSON output. */
  read(event: unknown, transcript: Transcript, request: SessionRequest): void;
}

export interface Surroundings {
  /** On a runner, whatever configuration the home folder holds was put there by an earlier session. */
  readonly onRunner: boolean;
  /** The session may be inside Gantry's own sandbox. */
  readonly sandboxed: boolean;
}
