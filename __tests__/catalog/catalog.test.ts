import { expect, test } from '@jest/globals';
import { programsOf } from '../../src/catalog/bundle.js';
import { pattern, shelves } from './sources.js';

test('each tier shadows the one below it', () => {
  const { project, globalDirectory, catalog } = shelves();
  const winner = () =>
    catalog()
      .list()
      .find(({ name }) => name === 'map');
  expect(winner().tier).toBe('bundled');

  for (const [tier, base] of [
    ['global', globalDirectory],
    ['repository', `${project.dir}/.gantry`],
    ['project', `${project.dir}/.gantry/plan`],
  ]) {
    project.write({ 'patterns/map.toml': pattern(tier), 'x.md': tier, 'agent-prompts/x.md': tier }, base);
    expect(winner()).toMatchObject({ tier, header: { description: tier } });
    expect(catalog().load('map', project.dir).header.description).toBe(tier);
    expect(catalog().bundle('map', project.dir).bundle.prompts.x).toBe(tier);
  }
});

test('the list has no scenarios and no file without an entry, and a broken file breaks nothing else', () => {
  const { project, catalog } = shelves();
  project.write({ '.gantry/patterns/bits.toml': '[patterns.bit]', '.gantry/patterns/torn.toml': 'cli_flags = [' });
  expect(
    catalog()
      .list()
      .map(({ name }) => name),
  ).toEqual(['build', 'map', 'merge', 'torn']);
  expect(catalog().list()[3].problem).toMatch(/^\.gantry\/patterns\/torn\.toml:1: /);
  expect([catalog().defaultPattern(), catalog().flags().length]).toEqual(['build', 1]);
});

test('a file is found by its path or its name, however its extension is spelled', () => {
  const { project, catalog } = shelves();
  project.write({ 'my café.TOML': `\uFEFF${pattern('by path')}`, '.gantry/patterns/mine.Toml': pattern('by name') });
  expect(catalog().load('my café.TOML', project.dir)).toMatchObject({
    name: 'my café',
    header: { description: 'by path' },
  });
  expect(catalog().load('mine', project.dir).header.description).toBe('by name');
  expect(() => catalog().load('biuld', project.dir)).toThrow(/Did you mean "build"/);
  expect(() => catalog().load('./build.toml', project.dir)).toThrow(/no pattern file \.\/build\.toml/);
});

test('the highest tier chooses the default and claims a flag, and a tie is an error', () => {
  const { project, catalog } = shelves();
  const claims = 'default = true\ncli_flags = [{ flag = "map" }]';
  project.write({ '.gantry/patterns/build.toml': pattern('no mark') });
  expect(catalog().defaultPattern()).toBe('build');

  project.write({ '.gantry/patterns/a.toml': pattern('a', claims) });
  expect(catalog().defaultPattern()).toBe('a');
  expect(catalog().flags()).toEqual([{ flag: 'map', pattern: 'a', tier: 'repository', description: '' }]);

  project.write({ '.gantry/patterns/b.toml': pattern('b', claims) });
  expect(() => catalog().defaultPattern()).toThrow(/a\.toml and .*b\.toml both have default = true/);
  expect(catalog().flags()[0].conflict).toMatch(/both claim --map/);
});

test('a broken file that is meant as the default is not passed over', () => {
  const { project, catalog } = shelves();
  project.write({ '.gantry/patterns/a.toml': pattern('a', 'default = true\noops') });
  expect(() => catalog().defaultPattern()).toThrow(/a\.toml:6: /);
});

test('a bundle holds all that its programs need, and nothing of earlier runs', () => {
  const { project, catalog } = shelves();
  project.write({
    'mine.toml': pattern('mine', 'include = ["parts/bit.toml"]'),
    '.gantry/patterns/parts/bit.toml': '[[patterns.bit.steps]]\nname = "a"\ntype = "agent"\nprompt = "team/audit"',
    '.gantry/plan/team/audit.md': '\uFEFFAudit.\r\n',
    '.gantry/plan/environment.md': 'Not a prompt.',
    '.gantry/plan/runs/old/about.md': 'Not a prompt.',
  });

  const { name, bundle } = catalog().bundle('./mine.toml', project.dir);
  expect(Object.keys(bundle.patterns)).toEqual(['mine', 'parts/bit', 'merge']);
  expect(bundle.prompts).toEqual({ 'team/audit': 'Audit.\n', review: expect.any(String), commit: expect.any(String) });
  expect(programsOf(bundle, name).main).toEqual(catalog().load('./mine.toml', project.dir));
});

test.each([
  [
    { '.gantry/plan/review.md': 'Review.' },
    /^\.gantry\/plan\/review\.md: .*\{\{OUTPUTS\}\}.*prompts\/review\.md.*delete/,
  ],
  [{ '.gantry/agent-prompts/commit.md': '\n' }, /commit\.md: This override is empty/],
  [{ '.gantry/patterns/merge.toml': pattern('no situation') }, /merge\.toml: .*"situation"/],
  [{ '.gantry/patterns/build.toml': pattern('', 'merge = "gone"') }, /no merge pattern "gone.toml"/],
])('a run is refused with %j', (files, message) => {
  const { project, catalog } = shelves();
  project.write(files);
  expect(() => catalog().bundle('build', project.dir)).toThrow(message);
});
