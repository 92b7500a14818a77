import type * as z from 'zod';
import { OPTION_ROWS, type OptionRow, type OPTIONS, type SettingName } from './table.js';

type Value<Name extends SettingName> = NonNullable<z.output<(typeof OPTIONS)[Name]['schema']>>;
type WithDefault = {
  [Name in SettingName]: (typeof OPTIONS)[Name] extends { default: unknown } ? Name : never;
}[SettingName];

/** A run's options. The ledger stores them, so their names are part of its format. */
export type Settings = { readonly [Name in WithDefault]: Value<Name> } & {
  readonly [Name in Exclude<SettingName, WithDefault>]?: Value<Name>;
};

export type SandboxMode = Settings['sandbox'];

export const DEFAULT_SETTINGS = defaults((row) => row.default);
export const ACTION_DEFAULTS = defaults((row) => row.actionDefault ?? row.default);

function defaults(written: (row: OptionRow) => unknown): Settings {
  const rows = OPTION_ROWS.filter(([, row]) => written(row) !== undefined);
  return Object.fromEntries(rows.map(([name, row]) => [name, row.schema.parse(written(row))])) as Settings;
}
