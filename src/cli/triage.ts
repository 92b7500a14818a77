import { resolve } from 'node:path';
import type { Command } from 'commander';
import type { Listing } from '../catalog/catalog.js';
import { columns, indented, oneLine, paragraphs, spread, type Style } from '../report/terminal/style.js';
import { draftRun } from '../run/lifecycle/draft.js';
import { planName } from '../run/store/identity.js';
import { latestGeneration } from '../run/store/list.js';
import { openLocalStorage } from '../run/store/storage.js';
import { openCatalog } from './catalog.js';
import type { Context } from './context.js';
import { Screen } from './screen.js';

export function mountTriage(program: Command, context: Context): void {
  program
    .command('triage')
    .summary('say which pattern a plan would run under')
    .description('Says which pattern a plan would run under, and lists those it could. Starts nothing.')
    .argument('<plan>', 'the plan file')
    .action((plan: string) => triage(context, plan));
}

async function triage(context: Context, plan: string): Promise<void> {
  const { cwd, env } = context;
  const storage = await openLocalStorage(cwd, env);
  const catalog = openCatalog(context, { repositoryRoot: storage.repository.root, plan: planName(resolve(cwd, plan)) });
  const { id, selector } = await draftRun(storage, { cwd, plan, openCatalog: () => catalog });
  const existing = await latestGeneration(storage, id);

  const screen = new Screen(context, 'stdout');
  const { tier } = catalog.find(selector, cwd);
  screen.print(
    paragraphs(
      [
        oneLine(`${plan} would run under ${selector}, from the ${tier} tier.`),
        existing ? `It has a run already. To see it: gantry status ${existing}` : `Its run would be ${id}.`,
      ],
      ['Patterns:', ...indented(registryLines(catalog.list(), screen.style))],
      [`To choose another: gantry --pattern <name> ${oneLine(plan)}`, 'To read more about them: gantry pattern list'],
    ),
  );
}

function registryLines(listings: readonly Listing[], { paint, width }: Style): string[] {
  const rows = listings
    .filter(({ header }) => header.runnable)
    .map(({ name, tier, header }) => [paint.bold(oneLine(name)), paint.dim(tier), oneLine(header.description)]);
  return columns(rows).map((line) => spread(line, '', width - 2));
}
