import { expect, test } from '@jest/globals';
import { imagesIn, visibleText } from '../../../src/github/trigger/visible-text.js';

const fence = '```';

test.each([
  ['a comment', 'Do it.<!-- SECRET -->', 'Do it.'],
  ['a comment of several lines', 'Do\r\n<!--\r\nSECRET\r\n-->it.', 'Do\nit.'],
  ['a comment that never ends', 'Do it.\n<!-- SECRET\nSECRET', 'Do it.'],
  ['a comment with a false end', 'Do it.<!-- a --\u200b> SECRET -->', 'Do it.'],
  ['a link definition used as a comment', 'Do it.\n\n[//]: # (SECRET)', 'Do it.'],
  ["an image's text", 'See ![SECRET](a.png).', 'See ![](a.png).'],
  ['tag characters and direction marks', 'Do\u{e0053}\u{e0045} \u202eit\u200b.\u0007', 'Do it.'],
  ["a fence's opening line", `${fence}js SECRET\ncode\n${fence}`, `${fence}js\ncode\n${fence}`],
  ['a title in HTML', 'Do <span title="SECRET > SECRET">it</span>.', 'Do it.'],
  ["an HTML image's text", '<img alt="SECRET" src="a.png">', '![](a.png)'],
  ["a link's title", 'See [this](a.md "SECRET") and [](SECRET).', 'See [this](a.md) and .'],
  ["a definition's title, and its rival", '[a]\n\n[a]: a.md "SECRET"\n[a]: SECRET', '[a]\n\n[a]: a.md'],
  ['a definition that nothing uses', 'Do it.\n\n[a]: SECRET\n[^b]: SECRET', 'Do it.'],
  ['a cell beyond the last column', '| a |\n|---|\n| b | SECRET |', '| a |\n|---|\n| b'],
  ['a comment in a list in a quote', '> - Do<!-- SECRET\n>   SECRET --> it.', '> - Do it.'],
  ['all that follows an open attribute', 'Do it.\n\n<div title="\n\nSECRET\n\nSECRET', 'Do it.'],
  ['an instruction to a processor', 'Do <?SECRET?>it.', 'Do it.'],
  ['an invisible character written as an entity', 'Do &#xE0053;it &#38; go.', 'Do it &#38; go.'],
  ['a run of joiners', 'Do\u200d\u200c it 👩\u200d\u200d.', 'Do it 👩.'],
])('%s is taken out', (_name, given, shown) => {
  expect(visibleText(given)).toBe(shown);
});

test('a comment that a code block shows is kept, as are accents and tabs', () => {
  const text = `Prüfe:\n${fence}html\n\t<!-- shown -->\n${fence}\nThanks`;
  expect(visibleText(`${text}<!-- SECRET -->`)).toBe(text);
});

test.each([
  ['inside a comment', `<!--\n${fence}\nSECRET\n${fence}\n-->`],
  ['inside raw HTML', `<div>\n${fence}\n<!-- SECRET -->\n${fence}\n</div>`],
  ['that closes an indented one', `  ${fence}\na\n${fence}\n<!-- SECRET -->\n${fence}`],
])('a fence %s shelters nothing', (_name, given) => {
  expect(visibleText(given)).not.toContain('SECRET');
});

test.each([
  ['a comment in a code span', 'Put `<!-- prettier-ignore -->` above it.'],
  ['a comment in indented code', 'Like this:\n\n    <!-- slot -->\n\nThanks'],
  ['a comment in a fence in a list', `- Like this:\n  ${fence}html\n  <!-- slot -->\n  ${fence}`],
  ['an escaped comment', 'Write \\<!-- this --> there.'],
  ['Persian and Hindi joiners', 'می\u200cخواهم क्\u200dष'],
  ['joined emoji', '👩🏽\u200d💻 ❤\ufe0f\u200d🔥 1\ufe0f\u20e3 🏴\u{e0067}\u{e0062}\u{e0077}\u{e006c}\u{e0073}\u{e007f}'],
  [
    'ordinary Markdown',
    '# A\n\n- [ ] **b** at www.example.com, <https://example.com>[^1]\n\n| c |\n|:-:|\n| d |\n\n[^1]: e',
  ],
])('%s stays as it was written', (_name, text) => {
  expect(visibleText(text)).toBe(text);
});

test('images are found in Markdown, in HTML and by reference, but not in code', () => {
  const text = '![](a.png) <img src="b.png"> ![][c] `![](d.png)` <!-- ![](e.png) -->\n\n[c]: c.png';
  expect(imagesIn(text)).toEqual(['a.png', 'b.png', 'c.png']);
});

test('text that is nested without end is refused, with the cause', () => {
  expect(() => visibleText('>'.repeat(5000))).toThrow('nested too deeply');
});
