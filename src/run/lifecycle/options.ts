import { isDeepStrictEqual } from 'node:util';
import { readConfig } from '../../catalog/config.js';
import type { RunSettings } from '../../ledger/run-events.js';
import type { RunView } from '../../ledger/run-view.js';
import { DEFAULT_SETTINGS, type Settings } from '../../options/settings.js';
import { OPTION_ROWS } from '../../options/table.js';

export interface OptionSources {
  /** Flags, or the Action's inputs. */
  readonly given: Partial<Settings>;
  /** The checkout whose `.gantry/config.toml` counts. */
  readonly root: string;
  readonly defaults?: Settings;
}

/** What is given wins over the file, and the file over the defaults. */
export function optionsToStart({ given, root, defaults = DEFAULT_SETTINGS }: OptionSources): RunSettings {
  const config = readConfig(root);
  return { settings: layerSettings(defaults, config, given), config };
}

/** The latest word wins: what is given now, else what has been edited in the file, else what the run remembers. */
export function optionsToContinue(
  view: RunView,
  { given, root, defaults = DEFAULT_SETTINGS }: OptionSources,
): RunSettings {
  const config = readConfig(root);
  const before = view.config ?? config;
  const edited = OPTION_ROWS.map(([name]) => name).filter((name) => !isDeepStrictEqual(before[name], config[name]));

  // To remove a key takes back what the file had set, and not what a flag had put in its place.
  const removed = edited.filter((name) => !(name in config) && isDeepStrictEqual(view.settings[name], before[name]));
  const remembered = { ...view.settings, ...Object.fromEntries(removed.map((name) => [name, defaults[name]])) };
  const edits = Object.fromEntries(edited.map((name) => [name, config[name]]));
  return { settings: layerSettings(remembered, edits, given), config };
}

/** Later layers win, and an undefined value says nothing. */
export function layerSettings(base: Settings, ...layers: Partial<Settings>[]): Settings {
  return layers.reduce<Settings>((below, layer) => {
    const said = Object.entries(layer).filter(([, value]) => value !== undefined);
    return { ...withoutOtherAgent(below, layer), ...Object.fromEntries(said) };
  }, base);
}

/** To choose an agent also sets aside the command and the model of another that was chosen below. */
function withoutOtherAgent(below: Settings, { agent }: Partial<Settings>): Settings {
  if (agent === undefined) return below;
  return { ...below, agentCommand: undefined, model: (below.agent ?? agent) === agent ? below.model : undefined };
}
