import type { AgentName } from '../options/values.js';
import type { Environment } from '../process/child.js';
import type { SessionRequest } from './agent.js';
import type { Endpoint, Upstream } from './relay/relay.js';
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
  /** The clouds that it would use with this environment and these models. */
  clouds(env: Environment, models: readonly string[]): Cloud[];
  /** The Action's inputs that set them. Each is named as its variable is, in lower case. */
  readonly inputs: readonly string[];
  /** The variables that move the folder of its own state, which must be writable in the sandbox. */
  readonly homeVariables: readonly string[];
  /** The files and folders in the home folder that it obeys, which are read-only in the sandbox. */
  readonly settingsFiles: readonly string[];
  /** The names of the files and folders that it obeys, at any depth of a project. */
  readonly instructionFiles: readonly string[];
  /** How a person signs in instead, and the arguments whose output tells whether they have. */
  readonly login: { readonly command: string; readonly status: readonly string[]; readonly signedIn: RegExp };
  /** What it says when asked to continue a conversation that it does not have. */
  readonly conversationGone: RegExp;
  /** False where it would neither continue the request's conversation nor say so. */
  canContinue?(request: SessionRequest): boolean;
  readonly stopSignal?: NodeJS.Signals;
  cheapModel(env: Environment, sessionModel?: string): string | undefined;
  /** It has a price of its own for this name, which the table does not know. */
  isAlias?(model: string): boolean;

  /** The project's JSON files that may name a gateway. */
  readonly configFiles: readonly string[];
  /** The providers that it has API keys for. `configs` are those of `configFiles` that exist, parsed. */
  upstreams(env: Environment, configs: readonly unknown[], surroundings: Surroundings): Upstream[];
  /** The variables that point it at the relay instead. */
  relayVariables(endpoints: readonly Endpoint[], env: Environment): Environment;
  /** What it must reach when it has no API key, as `allow-hosts` writes it. */
  loginHosts(env: Environment): string[];

  invocation(request: SessionRequest, surroundings: Surroundings & { readonly relayed: boolean }): Invocation;
  /** Gives the taker of each line of one session's JSON output. */
  reader(transcript: Transcript, request: SessionRequest): (event: unknown) => void;
  /** For a CLI whose output lacks its usage: gives a function that looks for more of it. */
  usageWatcher?(transcript: Transcript, request: SessionRequest): () => void;
}

export interface Invocation {
  readonly args: string[];
  readonly env: Environment;
  /** For a CLI that takes messages while it works: one of them as a line of its input. */
  readonly message?: (text: string) => string;
}

/** A cloud whose general credentials a CLI reaches its model with. */
export type Cloud = 'aws' | 'google' | 'azure';

export interface Surroundings {
  /** On a runner, whatever configuration the home folder holds was put there by an earlier session. */
  readonly onRunner: boolean;
  /** The session may be inside Gantry's own sandbox. */
  readonly sandboxed: boolean;
  /** API keys stay with a relay. */
  readonly relay: boolean;
  readonly silenceMs: number;
}
