import type { Listing } from '../../catalog/catalog.js';
import type { Header } from '../../pattern/program.js';
import { indented, oneLine, paragraphs, type Style, wrapped } from '../../report/terminal/style.js';
import type { Context } from '../context.js';
import { Screen } from '../screen.js';
import { catalogHere } from './selection.js';

export function list(context: Context, words: readonly string[], { json }: { json?: boolean }): void {
  const screen = new Screen(context, 'stdout');
  const listings = catalogHere(context)
    .list()
    .filter((listing) => words.every((word) => searchText(listing).includes(word.toLowerCase())));

  if (json) screen.printJson(listings.map(toJson));
  else if (listings.length === 0) screen.print([oneLine(`No pattern mentions: ${words.join(' ')}`)]);
  else screen.print(paragraphs(...listings.map((listing) => describe(listing, screen.style))));
}

function searchText({ name, tier, header }: Listing): string {
  return [name, tier, header.title, header.description, header.whenToUse, ...header.tags].join(' ').toLowerCase();
}

function describe({ name, tier, header }: Listing, { paint, width }: Style): string[] {
  const { description, whenToUse, notFor, profile, tags, cliFlags } = header;
  const marks = [tier, ...(header.default ? ['default'] : []), ...cliFlags.map(({ flag }) => `--${flag}`)];
  const facts = [...Object.entries(profile ?? {}).map((pair) => pair.join(' ')), ...tags.map((tag) => `#${tag}`)];
  const prose = (text: string | undefined, lead = ''): string[] =>
    text ? wrapped(lead + oneLine(text), width - 2) : [];

  return [
    `${paint.bold(oneLine(name))} ${paint.dim(`(${marks.join(', ')})`)}`,
    ...indented([
      ...prose(description),
      ...prose(whenToUse, 'Use it for: '),
      ...prose(notFor, 'Not for: '),
      ...prose(facts.join(', ')).map(paint.dim),
    ]),
  ];
}

function toJson({ name, tier, label, header, problem }: Listing): object {
  return { name, tier, file: label, ...headerJson(header), problem };
}

export function headerJson(header: Header): object {
  return {
    title: header.title ?? null,
    description: header.description,
    when_to_use: header.whenToUse ?? null,
    not_for: header.notFor ?? null,
    profile: header.profile ?? null,
    tags: header.tags,
    credits: header.credits,
    default: header.default,
    flags: header.cliFlags.map(({ flag }) => flag),
  };
}
