import { isList, type OptionRow } from './table.js';

export function flagSyntax({ key, flag }: OptionRow): string {
  if (flag === 'off') return `--no-${key}`;
  return flag === 'on' ? `--${key}` : `--${key} ${flag}`;
}

export function flagHelp(row: OptionRow): string {
  if (row.flag === 'off') return `${row.help} The flag turns that off.`;
  if (row.flag === 'on') return `${row.help} The flag turns that on.`;
  return row.help + (isList(row) ? ' Repeatable.' : byDefault(row.default));
}

export function inputHelp(row: OptionRow): string {
  return row.help + (isList(row) ? ' One a line.' : byDefault(row.actionDefault ?? row.default));
}

function byDefault(value: OptionRow['default']): string {
  return value === undefined || typeof value === 'object' ? '' : ` By default \`${value}\`.`;
}
