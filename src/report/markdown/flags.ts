import { OPTION_ROWS } from '../../options/table.js';

// Patterns, frozen and forked ones too, and the refusals of code that both front ends share, give their advice in the
// command line's flags. A reader on GitHub has none.

const RESTART_WITH_PARAMETER = /(?:on the command line, )?(add )?`--restart --param (\S+) ([^`\s]+)`/g;
const FLAG = /(?<=^|\s)--([a-z][a-z-]*)( '[^']*')?/g;

/** For a stop's note. That may quote an agent, whose flags are other programs', so only this one form is taken for ours. */
export function noteForGitHub(note: string, { hasThread }: { hasThread: boolean }): string {
  const restart = hasThread ? 'then comment `/gantry restart`' : 'and run it once with `restart: true`';
  return note.replace(RESTART_WITH_PARAMETER, `$1\`params: $2=$3\` to the workflow, ${restart}`);
}

export function refusalForGitHub(message: string): string {
  return message.replace(FLAG, (flag: string, key: string, value = '') => {
    if (key === 'restart') return '`/gantry restart`, or the `restart` input';
    const row = OPTION_ROWS.find(([, each]) => each.key === key)?.[1];
    if (!row && key !== 'pattern') return flag;
    return row?.input === false ? `the setting \`${key}\` with` : `the input \`${key}${value && ':'}${value}\``;
  });
}
