const CODE_BLOCK = /^(`{3,}(?!`)|~{3,}(?!~))([^`\n]*)\n([^]*?)^ {0,3}\1[`~]* *$/gm;
/** Raw HTML, or a fence that the pattern above did not take, can change what counts as a code block. */
const DOUBTFUL = /^\s*<|```|~~~/m;

/** GitHub hides all that follows a comment which opens a line and is never closed. */
const HTML_COMMENT = /<!--[^]*?-->|^ {0,3}<!--[^]*/gm;
const LINK_AS_COMMENT = /^ {0,3}\[[^\]\n]*\]: *(#|<>)( .*)?$/gm;
const IMAGE_TEXT = /(?<=!\[)[^\]\n]+(?=\]\()/g;
const INVISIBLE = /[\p{Default_Ignorable_Code_Point}\p{Cf}]|[^\P{Cc}\n\t]/gu;

/** What the first release took for an issue's visible text. Its runs' ids are digests of this, so it must never change. */
export function releasedText(markdown: string): string {
  const text = markdown.replace(/\r\n?/g, '\n');
  const blocks = [...text.matchAll(CODE_BLOCK)];
  const prose = [undefined, ...blocks].map((block, index) =>
    text.slice(block ? block.index + block[0].length : 0, blocks[index]?.index),
  );

  const shown = prose.map((part) => part.replace(/<!--[^]*?-->/g, ''));
  const doubtful = shown.some((part) => DOUBTFUL.test(part) || part.includes('<!--'));
  const visible = doubtful
    ? withoutHiddenMarkup(text)
    : prose.map((part, index) => withoutHiddenMarkup(part) + codeAsShown(blocks[index])).join('');
  return visible.replace(INVISIBLE, '').trim();
}

function withoutHiddenMarkup(prose: string): string {
  return prose.replace(HTML_COMMENT, '').replace(LINK_AS_COMMENT, '').replace(IMAGE_TEXT, '');
}

/** A comment inside a code block is shown. Of the opening line, only the language has any effect. */
function codeAsShown(block: RegExpExecArray | undefined): string {
  if (!block) return '';
  const [, fence = '', info = '', code = ''] = block;
  return `${fence}${/^\w{0,20}/.exec(info.trim())?.[0]}\n${code}${fence}`;
}
