import { cpSync, existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { describe, expect, test } from '@jest/globals';
import { header } from '../../pattern/sources.js';
import { Project } from '../../support/project.js';

const OLD_FORKS = fileURLToPath(new URL('fixtures/forks-of-2d94b1b', import.meta.url));
const RELEASE = `${header('release', 'default = true\ninclude = ["checks.toml"]\ndescription = "First."')}
[[patterns.release.steps]]
name = "write_notes"
type = "agent"
prompt = "team/notes"
timeout = "10m"

[[patterns.release.steps]]
name = "verify"
type = "call"
pattern = "checks"
`;
const CHECKS = '[[patterns.checks.steps]]\nname = "suite"\ntype = "gate"\ncommand = "make test"\n';
const FILES = {
  'patterns/release.toml': RELEASE,
  'patterns/checks.toml': CHECKS,
  'prompts/team/notes.md': 'Write notes.\n',
};

function team() {
  const upstream = new Project(FILES);
  const project = new Project({ 'README.md': 'A project.\n' });
  const read = (path) => readFileSync(join(project.dir, '.gantry', path), 'utf8');
  async function pattern(expected, ...args) {
    const { code, text } = await project.cli('pattern', ...args);
    expect({ code, text }).toMatchObject({ code: expected });
    return text;
  }
  return { upstream, project, read, pattern };
}

describe('fork', () => {
  test('a renamed copy claims nothing of its original, still passes its scenarios, and is never overwritten', async () => {
    const { pattern, read } = team();
    await pattern(0, 'fork', 'map', '--as', 'my-map');
    expect(read('patterns/my-map.toml')).not.toContain('cli_flags');
    await pattern(0, 'test', 'my-map');
    expect(await pattern(0, 'update')).toBe('my-map (from the bundled tier) is up to date.\n');
    expect(await pattern(2, 'fork', 'task', '--as', 'my-map')).toContain('is there already');
    expect(await pattern(2, 'fork', 'task', '--as', '../out')).toContain('--as takes a name');
  });

  test('follows the tier that it came from, which it now shadows', async () => {
    const { project, pattern, read } = team();
    const ship = (text) =>
      project.write({ '.config/gantry/patterns/mine.toml': `${header('main', text)}[patterns.main]\n` }, project.home);
    ship('title = "Old"');
    await pattern(0, 'fork', 'mine');
    ship('title = "New"');
    await pattern(0, 'update', 'mine', '--write');
    expect(read('patterns/mine.toml')).toContain('"New"');
  });

  test.each(['build', 'task', 'revise'])(
    '%s, as 2d94b1b forked it, passes its scenarios as it is, updated in part, and updated whole',
    async (name) => {
      const { project, pattern } = team();
      for (const file of [`${name}.toml`, `${name}.test.toml`, `.upstream/${name}.json`]) {
        cpSync(join(OLD_FORKS, file), join(project.dir, '.gantry/patterns', file));
      }
      await pattern(0, 'test', name);

      const allowances = (await pattern(0, 'update', '--write')).match(/--allow \w+/g) ?? [];
      await pattern(0, 'test', name);

      await pattern(0, 'update', '--write', ...allowances.flatMap((flag) => flag.split(' ')));
      await pattern(0, 'test', name);
      expect(await pattern(0, 'update')).toContain('is up to date');
    },
  );
});

describe('add', () => {
  test('shows the commands first, and writes the pattern with all that it needs only when asked', async () => {
    const { upstream, project, pattern, read } = team();
    upstream.commit({ 'patterns/checks.toml': CHECKS.replace('make test', 'make test\\u001b[2K') });
    expect(await pattern(0, 'add', upstream.dir, 'release')).toMatch(
      /gate suite:\n +make test\\u\{1b\}\[2K\n[^]*--write/,
    );
    expect(existsSync(join(project.dir, '.gantry'))).toBe(false);

    await pattern(0, 'add', `file://${upstream.dir}#main`, 'release', '--write');
    expect(read('patterns/release.toml')).toBe(RELEASE.replace('default = true\n', ''));
    expect(read('agent-prompts/team/notes.md')).toBe('Write notes.\n');
    await pattern(0, 'check', 'release');
  });

  test('refuses what it cannot take whole, and writes nothing', async () => {
    const { upstream, project, pattern } = team();
    expect(await pattern(2, 'add', upstream.home, 'release', '--write')).toContain('could not be cloned');
    expect(await pattern(2, 'add', upstream.dir, 'other', '--write')).toContain('no pattern "other"');
    upstream.commit({ 'patterns/release.toml': RELEASE.replace('team/notes', '../README') });
    expect(await pattern(2, 'add', upstream.dir, 'release', '--write')).toContain('Unknown prompt');
    expect(existsSync(join(project.dir, '.gantry'))).toBe(false);
  });

  test('takes a pattern from an index, and only files under it', async () => {
    const { project, pattern, read } = team();
    const index = {
      patterns: [
        { name: 'release', file: 'patterns/release.toml' },
        { name: 'checks', file: 'patterns/checks.toml' },
        { name: 'astray', file: '../astray.toml' },
        { name: 'huge', file: 'huge.toml' },
      ],
      prompts: [{ name: 'team/notes', file: 'prompts/team/notes.md' }],
    };
    const served = { ...FILES, 'index.json': JSON.stringify(index), 'huge.toml': '#'.repeat(2 ** 21) };
    const server = createServer(({ url }, response) => {
      const text = served[url.replace('/shelf/', '')];
      response.writeHead(text ? 200 : 404).end(text);
    });
    await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
    project.onClose(() => server.close());
    const host = `127.0.0.1:${server.address().port}`;

    await pattern(0, 'add', `http://${host}/shelf/index.json`, 'release', '--write');
    expect(read('patterns/checks.toml')).toBe(CHECKS);
    expect(await pattern(2, 'add', `http://${host}/shelf/index.json`, 'astray')).toContain(
      "outside the index's own folder",
    );
    expect(await pattern(2, 'add', `http://${host}/shelf/index.json`, 'huge')).toContain('limit of 1 MiB');
    expect(await pattern(2, 'add', `http://${host}/gone.json`, 'release')).toContain('404');
    expect(await pattern(2, 'add', `http://me:dummy@${host}/shelf/index.json`, 'release')).toContain(
      'would be recorded',
    );
  });
});

describe('update', () => {
  async function added() {
    const setting = team();
    await setting.pattern(0, 'add', setting.upstream.dir, 'release', '--write');
    const edit = (from, to) =>
      setting.project.write({
        '.gantry/patterns/release.toml': setting.read('patterns/release.toml').replace(from, to),
      });
    return { ...setting, edit };
  }

  test("keeps the user's edits, also where upstream changed the same line", async () => {
    const { upstream, pattern, read, edit } = await added();
    edit('10m', '45m');
    upstream.commit({ 'patterns/release.toml': RELEASE.replace('First', 'Second').replace('10m', '20m') });

    expect(await pattern(0, 'update')).toMatch(/\+ description = "Second."[^]*your edit[^]*\+ timeout = "20m"/);
    expect(read('patterns/release.toml')).toContain('First');
    await pattern(0, 'update', '--write');
    expect(read('patterns/release.toml')).toMatch(/Second[^]*45m/);
    expect(await pattern(0, 'update')).toContain('up to date');
  });

  test('holds a loosened brake, and changes to the steps with it, until it is named', async () => {
    const { upstream, pattern, read } = await added();
    upstream.commit({
      'patterns/release.toml': `${RELEASE.replace('First', 'Second')}\n[[patterns.release.steps]]\nname = "tag"\ntype = "command"\nrun = "true"\n`,
      'patterns/checks.toml': CHECKS.replace('make test', 'true'),
    });

    expect(await pattern(0, 'update', '--write')).toMatch(
      /suite: its command changes[^]*1 taken, 2 held[^]*--allow suite/,
    );
    expect(read('patterns/checks.toml')).toBe(CHECKS);
    expect(read('patterns/release.toml')).toMatch(/Second[^]*"checks"\n$/);

    expect(await pattern(2, 'update', '--allow', 'suit', '--write')).toContain('Did you mean "suite"');
    await pattern(0, 'update', '--allow', 'suite', '--write');
    expect(read('patterns/checks.toml')).toContain('"true"');
    expect(read('patterns/release.toml')).toContain('"tag"');
  });

  test('holds changes that would not load with the edits, and brings a new include', async () => {
    const { upstream, pattern, read, edit } = await added();
    upstream.commit({
      'patterns/release.toml': RELEASE.replace('["checks.toml"]', '["checks.toml", "more.toml"]'),
      'patterns/more.toml': '[patterns.extra]\n',
    });
    edit(/$/, '\n[patterns.extra]\n');
    expect(await pattern(0, 'update', '--write')).toMatch(/would not load:\n.*already declared/);
    await pattern(0, 'show', 'release');

    edit('\n[patterns.extra]\n', '');
    await pattern(0, 'update', '--write');
    expect(read('patterns/release.toml') + read('patterns/more.toml')).toMatch(/more\.toml[^]*patterns\.extra/);
  });
});
