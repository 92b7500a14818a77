// Prints docs/gallery.md from the shipped patterns, as the bundled CLI describes and draws them.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parse } from 'smol-toml';

const root = fileURLToPath(new URL('..', import.meta.url));

/** Bookkeeping that nearly every pattern shares, and that would hide each one's own shape. */
const PLUMBING = ['establish_project_gate', 'spend_round', 'count_round'];
/** Patterns with a diagram of their own on the page. */
const DRAWN_APART = ['build', 'milestone', 'troubleshoot', 'small_task'];

const INTRODUCTION = `<!-- Written by \`npm run docs:gallery\`. Edit the pattern files, not this page. -->

# Pattern gallery

Run one with \`gantry --pattern NAME plan.md\`, or with the Action's \`pattern\` input, and set a parameter with \`--param NAME VALUE\`. The profile is a rough guide to cost, speed and rigor, not a measurement.

A diagram leaves out the steps that prepare the gate and count rounds, and those of some patterns that are drawn elsewhere on this page. \`gantry pattern show NAME\` draws them all.`;

const LIBRARY = `These patterns share a builder, a critic, a round counter and a sign-off, which are in [\`patterns/parts/\`](../patterns/parts). They are judged by the gate that the run is given, or else have one written first. A loop stops the run at \`max_rounds\`, and each resume allows one more round. The two that are tagged \`fragment\` are for a pattern of your own to \`include\` and \`call\`.`;

// An empty folder as the home and the project, so that nobody's own patterns get onto the page.
const scratch = mkdtempSync(join(tmpdir(), 'gantry-gallery-'));
try {
  const patterns = JSON.parse(gantry('list', '--json'));
  const inLibrary = ({ file }) => file.includes('library/');
  const page = [
    INTRODUCTION,
    ...chapter(
      'Core patterns',
      [],
      patterns.filter((pattern) => !inLibrary(pattern)),
    ),
    ...chapter('The library', [LIBRARY], patterns.filter(inLibrary)),
  ];
  console.log(page.join('\n\n'));
} finally {
  rmSync(scratch, { recursive: true });
}

function chapter(title, opening, patterns) {
  const rows = patterns.map(({ name, when_to_use, profile }) => [
    `[\`${name}\`](#${name})`,
    when_to_use,
    `${profile.cost}, ${profile.speed}, ${profile.rigor}`,
  ]);
  return [`## ${title}`, ...opening, table(['Pattern', 'Use it for', 'Profile'], rows), ...patterns.flatMap(entry)];
}

function entry({ name, file, title, description, when_to_use, not_for, tags, credits }) {
  const path = file.slice(file.lastIndexOf('patterns/'));
  const { header, patterns } = parse(readFileSync(join(root, path), 'utf8'));
  const folded = [...PLUMBING, ...DRAWN_APART].filter((pattern) => pattern !== header.entry);

  const facts = [
    `**Use it for:** ${when_to_use}`,
    `**Not for:** ${not_for}`,
    `**File:** [\`${basename(path)}\`](../${path}), tagged ${tags.map((tag) => `\`${tag}\``).join(', ')}`,
    ...credits.map(
      (credit) => `**Credit:** ${credit.url ? `[${credit.name}](${credit.url})` : credit.name}. ${credit.note}`,
    ),
  ];
  return [
    `### ${name}`,
    `**${title}.** ${description}`,
    facts.map((fact) => `- ${fact}`).join('\n'),
    table(['Parameter', 'Default', 'Meaning'], patterns[header.entry].parameters.map(parameterRow)),
    `\`\`\`mermaid\n${gantry('show', name, '--mermaid', '--fold', ...folded)}\`\`\``,
  ];
}

function parameterRow({ name, default: value, description }) {
  if (value === undefined) return [`\`${name}\``, 'required', description];
  return [`\`${name}\``, value === '' ? 'none' : `\`${value}\``, description];
}

function table(headings, rows) {
  return [headings, headings.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}

function gantry(...args) {
  const options = { cwd: scratch, env: { HOME: scratch }, encoding: 'utf8' };
  return execFileSync(process.execPath, [join(root, 'dist/cli/index.js'), 'pattern', ...args], options);
}
