import JSON5 from 'json5';

/** Undefined if the text is not JSON. */
export function parseJson(text: string): unknown {
  return unlessMalformed(() => JSON.parse(text));
}

/** The same for a file that a person wrote, with comments and trailing commas. Its CLI says what is wrong with it. */
export function parseConfig(text = ''): unknown {
  return unlessMalformed(() => JSON5.parse(text));
}

function unlessMalformed(parse: () => unknown): unknown {
  try {
    return parse();
  } catch {
    return undefined;
  }
}
