// Copies the table of options into action.yml and docs/options.md, and the inputs into docs/action-inputs.md.
// With --check it writes nothing, and fails if one of those files is out of date.
import { readFileSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { format, resolveConfig } from 'prettier';
import { parseDocument } from 'yaml';

const path = (file) => fileURLToPath(new URL(`../${file}`, import.meta.url));
const { OPTION_ROWS, flagSyntax, flagHelp, inputHelp } = await importTypeScript(
  "export * from './table.ts'; export * from './help.ts';",
);
const rows = OPTION_ROWS.map(([, row]) => row);

const manifest = parseDocument(readFileSync(path('action.yml'), 'utf8'));
for (const row of rows.filter(({ input }) => input !== false)) describeInput(row);

const files = {
  'action.yml': manifest.toString({ lineWidth: 0, singleQuote: true }),
  'docs/action-inputs.md': inputsPage(),
  'docs/options.md': optionsPage(),
};
for (const [file, draft] of Object.entries(files)) {
  const text = file.endsWith('.md')
    ? draft
    : await format(draft, { ...(await resolveConfig(path(file))), filepath: file });
  if (!process.argv.includes('--check')) writeFileSync(path(file), text);
  else if (readFileSync(path(file), 'utf8') !== text) throw new Error(`${file} is out of date: npm run docs:options`);
}

async function importTypeScript(contents) {
  const stdin = { contents, resolveDir: path('src/options') };
  const { outputFiles } = await build({ stdin, bundle: true, format: 'esm', platform: 'node', write: false });
  return import(`data:text/javascript,${encodeURIComponent(outputFiles[0].text)}`);
}

/** In action.yml a comment heads each group of inputs. */
function groupsOfInputs() {
  const block = manifest.get('inputs');
  let group = block.commentBefore;
  return block.items.map(({ key }) => (group = key.commentBefore ?? group).trim());
}

function describeInput(row) {
  const block = manifest.get('inputs');
  const description = inputHelp(row);
  if (block.has(row.key)) block.setIn([row.key, 'description'], description);
  else
    block.items.splice(groupsOfInputs().lastIndexOf(row.group) + 1, 0, manifest.createPair(row.key, { description }));
}

function inputsPage() {
  const { inputs, outputs } = manifest.toJS();
  const groups = groupsOfInputs();
  const lines = Object.entries(inputs).flatMap(([name, { description, default: fallback }], index) => [
    ...(groups[index] === groups[index - 1] ? [] : table(groups[index], 'Input', 'Default', 'Meaning')),
    `| \`${name}\` | ${fallback === undefined ? '' : `\`${fallback}\``} | ${description} |`,
  ]);
  return page(
    'Action inputs and outputs',
    'Every input is optional, and an empty one counts as absent. An input wins over the same key in `.gantry/config.toml`. [Workflows and triggers](workflows.md) shows them at work.',
    ...lines,
    ...table('Outputs', 'Output', 'Meaning'),
    ...Object.entries(outputs).map(([name, { description }]) => `| \`${name}\` | ${description} |`),
  );
}

function optionsPage() {
  const lines = [...new Set(rows.map(({ group }) => group))].flatMap((group) => [
    ...table(group, 'Key', 'Flag', 'Meaning'),
    ...rows
      .filter((row) => row.group === group)
      .map((row) => `| \`${row.key}\` | ${row.flag ? `\`${flagSyntax(row)}\`` : ''} | ${flagHelp(row)} |`),
  ]);
  return page(
    'Options',
    'Each option is a key of [`.gantry/config.toml`](runs.md#the-configuration-file). Most are also a flag, and [an input of the Action](action-inputs.md). A time needs its unit: `90s`, `20m`, `1h30m`.',
    ...lines,
  );
}

function page(title, ...lines) {
  const note = '<!-- Written by `npm run docs:options`, from src/options/table.ts and action.yml. -->';
  return [note, '', `# ${title}`, '', ...lines, ''].join('\n');
}

function table(heading, ...columns) {
  return ['', `## ${heading}`, '', `| ${columns.join(' | ')} |`, `|${' --- |'.repeat(columns.length)}`];
}
