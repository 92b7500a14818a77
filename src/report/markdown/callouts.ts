import type { RunView } from '../../ledger/run-view.js';
import { type Callout, calloutsBesideCard, calloutsOf, groupCallouts } from '../callouts.js';
import { alert, type Block, blocks, bullets, details } from './blocks.js';
import { leadingThatFit } from './fit.js';
import { code, fenced, inline } from './text.js';

const GROUP_BYTES = 2200;
const PATCHES_BYTES = 14_000;

/** What to look at before trusting the result: at most 15 KB. */
export function calloutAlert(view: RunView): Block {
  const groups = groupCallouts(calloutsBesideCard(view)).map((group) =>
    list(group.heading, group.callouts.map(calloutLine)),
  );
  const warnings = view.warnings.map((warning) => inline(warning));
  return alert('WARNING', blocks(...groups, warnings.length > 0 && list('Warnings', warnings)));
}

/** The changes that could not be committed, for a person to apply: at most 15 KB. */
export function leftOutPatches(view: RunView): Block {
  const latest = new Map(calloutsOf(view).flatMap(({ subject, patch }) => (patch ? [[subject, patch] as const] : [])));
  const patch = [...latest.values()].map((text) => text.replace(/\n?$/, '\n')).join('');
  return details(
    'The changes that were left out, for <code>git apply</code>',
    patch && fenced(patch, PATCHES_BYTES, 'diff'),
  );
}

function calloutLine({ subject, detail }: Callout): string {
  return `${code(subject, 300)}: ${inline(detail, 400)}`;
}

function list(heading: string, items: readonly string[]): string {
  const shown = leadingThatFit(items, GROUP_BYTES);
  const more = items.length - shown.length;
  return `**${heading}**\n${bullets([...shown, more > 0 && `and ${more} more, which \`gantry status\` lists`])}`;
}
