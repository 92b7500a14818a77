/**
 * At most `maxChars` of the text: all of it, or its head and tail around a line that says what is missing.
 * The tail gets the larger share, since a log ends with its verdict. `length` is the whole's, if the text is cut already.
 */
export function bound(text: string, maxChars: number, path?: string, length = text.length): string {
  if (text.length <= maxChars) return text;

  const room = maxChars - omission(length, path).length;
  if (room <= 0) return headOf(text, maxChars);

  const headRoom = Math.floor(room * HEAD_SHARE);
  const head = headOf(text, headRoom);
  const tail = tailOf(text, room - headRoom);
  return head + omission(length - head.length - tail.length, path) + tail;
}

/** One line of at most `maxChars`. */
export function clampLine(text: string, maxChars: number): string {
  const line = text.replace(/\s+/g, ' ').trim();
  return line.length <= maxChars ? line : `${headOf(line, maxChars - 1).trimEnd()}…`;
}

const HEAD_SHARE = 0.4;

function omission(count: number, path?: string): string {
  const whole = path === undefined ? '' : `; the whole is in ${path}`;
  return `\n[… ${count} characters left out${whole} …]\n`;
}

// A cut must not leave half of a surrogate pair, which model APIs refuse.
function headOf(text: string, length: number): string {
  return text.slice(0, length).replace(/[\uD800-\uDBFF]$/, '');
}

function tailOf(text: string, length: number): string {
  return text.slice(text.length - length).replace(/^[\uDC00-\uDFFF]/, '');
}
