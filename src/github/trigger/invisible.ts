const INVISIBLE = /[\p{Default_Ignorable_Code_Point}\ufff9-\ufffb]|[^\P{Cc}\n\t]/u;

/** These have no shape of their own, but change how their neighbours are drawn. Each counts only singly, in its place. */
const SHAPING = [
  // Persian and the scripts of India spell with joiners.
  /(?<=[^\P{L}\p{Script=Latin}]\p{M}{0,3})[\u200c\u200d]/u,
  /(?<=[\p{Extended_Pictographic}\p{Emoji_Modifier}]\ufe0f?)\u200d(?=\p{Extended_Pictographic})/u,
  /(?<=\p{Emoji})[\ufe0e\ufe0f]/u,
  // The flags of England, Scotland and Wales.
  /\u{1f3f4}\u{e0067}\u{e0062}[\u{e0061}-\u{e007a}]{3}\u{e007f}/u,
];

const KEPT_OR_NOT = new RegExp(`(${SHAPING.map(({ source }) => source).join('|')})|${INVISIBLE.source}`, 'gu');

/** Text without the characters that a reader cannot see. */
export function withoutInvisible(text: string): string {
  return text.replace(KEPT_OR_NOT, '$1');
}
