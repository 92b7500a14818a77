/** Makes any text one word to a shell. */
export function quoteWord(text: string): string {
  return /^[\w./@+-]+$/.test(text) ? text : `'${text.replaceAll("'", String.raw`'\''`)}'`;
}

const FIRST_WORD = /^\s*((?:'[^']*'|"[^"]*"|\\.|[^\s'"\\;&|<>()])+)/;
const QUOTED_PART = /'([^']*)'|"([^"]*)"|\\(.)/g;

/** The script that a command names as its first word, and the rest of the command as it was written. */
export function leadingScript(command: string): { readonly path: string; readonly rest: string } | undefined {
  const [whole, word] = FIRST_WORD.exec(command) ?? [];
  if (whole === undefined || word === undefined) return undefined;

  // An assignment, or a word that the shell would expand, names no file as it stands.
  if (/^\w+=|^~|[$`*?]/.test(word.replace(/'[^']*'|\\./g, '_'))) return undefined;
  const path = unquoted(word);
  return path.includes('/') ? { path, rest: command.slice(whole.length) } : undefined;
}

export function unquoted(word: string): string {
  return word.replace(
    QUOTED_PART,
    (_, single?: string, double?: string, escaped?: string) => single ?? double ?? escaped ?? '',
  );
}
