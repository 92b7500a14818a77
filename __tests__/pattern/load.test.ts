import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { parse, stringify } from 'smol-toml';
import { checkProgram } from '../../src/pattern/check/check.js';
import { asciiDiagram } from '../../src/pattern/diagram/ascii.js';
import { mermaidDiagram } from '../../src/pattern/diagram/mermaid.js';
import { Refusal } from '../../src/pattern/refusal.js';
import { fixture, fixturesIn, header, load, marksIn } from './sources.js';

const everyStep = fixture('every-step.toml');

function problemsOf(text, others = {}) {
  try {
    load(text, others);
    return [];
  } catch (error) {
    return error.problems;
  }
}

test.each(fixturesIn('refused'))('%s is refused with each marked error at its line, and no other', (_, text) => {
  const expected = marksIn(text).map(({ line, mark }) => ({
    file: 'main.toml',
    line,
    message: expect.stringContaining(mark),
  }));
  const problems = problemsOf(text);
  expect(problems).toEqual(expect.arrayContaining(expected));
  expect(problems.map(({ line }) => line)).toEqual(expected.map(({ line }) => line));
});

describe('a sound file', () => {
  test('becomes plain data with its defaults filled in', () => {
    const { patterns } = load(everyStep).program;
    expect(patterns.nothing.steps).toEqual([]);
    expect(patterns.main.parameters[1]).toEqual({
      name: 'jobs',
      kind: 'string',
      default: '2',
      declaredPlanSource: false,
      passDown: false,
    });
    expect(patterns.main.steps[0].timeoutMs).toBe(90_000);
    expect(patterns.main.steps[5]).toMatchObject({ over: { branches: ['quick', 'careful'] }, runners: 'local' });
    expect(patterns.attempt.steps[2]).toEqual({ type: 'if-outcome', step: 'tests', outcome: 'failed', then: 'retry' });
    expect(patterns.retry.steps[0].recursive).toBe(true);
    expect(patterns.quick.steps[0].conversation).toEqual({ mode: 'fork', step: 'split' });
  });

  test('loads the same with a byte order mark, CRLF and no final newline', () => {
    const text = `${everyStep}\n[[patterns.more.steps]]\nname = "x"\ntype = "command"\nrun = '''\none\ntwo'''\n`;
    expect(load(`\uFEFF${text.trimEnd().replaceAll('\n', '\r\n')}`).program).toEqual(load(text).program);
  });

  test('sees what a call or a named branch returns, and a run-scoped output anywhere', () => {
    const { program } = load(`${header()}
      [patterns.main]
      steps = [
        { name = "a", type = "call", pattern = "outer" },
        { name = "b", type = "parallel", branches = ["side"] },
        { name = "c", type = "agent", prompt = "execute", inputs = ["{{deep}}", "{{aside}}", "{{b.results}}"] },
        { name = "d", type = "command", run = "echo '{{deep}}'", outputs = [{ name = "shared", path = "s", scope = "run" }] },
      ]
      [patterns.outer]
      steps = [{ name = "e", type = "call", pattern = "inner" }]
      [patterns.inner]
      steps = [{ name = "f", type = "command", run = "true", outputs = [{ name = "deep", path = "d" }] }]
      [patterns.side]
      steps = [{ name = "g", type = "agent", prompt = "execute", inputs = ["{{shared}}"], outputs = [{ name = "aside", path = "a" }] }]`);
    expect(program.patterns.main.steps[0].recursive).toBe(false);
  });
});

describe('includes', () => {
  const including = (...names) => `${header('main', `include = ${JSON.stringify(names)}`)}[patterns.main]\n`;

  test('are read once, however they are reached, and give nothing else of their header', () => {
    const { program } = load(including('a.toml', 'b.toml'), {
      a: '[header]\ninclude = ["b.toml", "main.toml"]\nentry = "a"\ndefault = true\n[patterns.a]',
      b: '[patterns.b]',
    });
    expect(Object.keys(program.patterns)).toEqual(['nothing', 'main', 'a', 'b']);
    expect(program.header).toMatchObject({ entry: 'main', default: false });
  });

  test.each([
    ['a missing one', 'prats.toml', {}, 'main.toml', 4, /No pattern file "prats.toml".*Did you mean "parts"/],
    ['a path', '../parts.toml', {}, 'main.toml', 4, /never beside this file/],
    ['one that is not TOML', 'parts.toml', { parts: '\nname = oops' }, 'parts.toml', 2, /Put text in quotes/],
    [
      'a name in two files',
      'parts.toml',
      { parts: '\n\n[patterns.main]' },
      'parts.toml',
      3,
      /already declared at main.toml:5/,
    ],
  ])('%s is refused', (_, name, others, file, line, message) => {
    expect(problemsOf(including(name), { parts: '', ...others })).toEqual([
      { file, line, message: expect.stringMatching(message) },
    ]);
  });
});

test.each([
  ['an empty file', '', /main.toml:1: The file needs a \[header\]/],
  ['no entry', '[header]\npattern_language_compatibility = "3"', /can only be included/],
  ['curly quotes', '[header]\nentry = “main”', /main.toml:2:[^]*curly quotes/],
  ['YAML', 'header:\n  entry: main', /with an equals sign/],
  ['UTF-16', Buffer.from(header(), 'utf16le').toString(), /Save it as UTF-8/],
  ['more than 1 MiB', '#'.repeat(1024 * 1024 + 1), /limit of 1 MiB/],
  ['deep nesting', `a = ${'['.repeat(50_000)}`, /not valid TOML/],
])('%s is refused with the cause', (_, text, message) => {
  expect(() => load(text)).toThrow(message);
});

describe('at the limit of 10,000 steps', () => {
  const chain = (count) =>
    `${header('p0')}[patterns]\n${Array.from({ length: count }, (_, at) => {
      return `p${at}.steps = [{ name = "s${at}", type = "call", pattern = "${at + 1 < count ? `p${at + 1}` : 'nothing'}" }]`;
    }).join('\n')}`;

  test('a chain of calls loads, and its chart stays small', () => {
    const { program } = load(chain(10_000));
    expect(mermaidDiagram(program).length).toBeLessThan(10_000);
  });

  test('a chain too deep to check is refused, not followed for ever', () => {
    expect(() => checkProgram(load(chain(1000)))).toThrow(/too many paths/);
  });

  test('a fault in every step gives a list that can be read', () => {
    expect(() => load(chain(1000).replaceAll('pattern = "p', 'pattern = "q'))).toThrow(/^(main.*\n){50}… and more/);
  });

  test('one more is refused', () => {
    expect(() => load(chain(10_001))).toThrow(/over 10,000 steps/);
  });
});

describe('whatever the file holds, the result is a program or a refusal', () => {
  function survives(text) {
    try {
      const loaded = load(text);
      expect(asciiDiagram(loaded.program)).toContain(loaded.program.header.entry);
      mermaidDiagram(loaded.program);
      checkProgram(loaded);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      expect(error.message).toMatch(/^main\.toml:\d+: /);
    }
  }

  const places = (value) =>
    typeof value === 'object' ? Object.keys(value).flatMap((key) => [[value, key], ...places(value[key])]) : [];
  const words = [...new Set(everyStep.match(/\{\{.*?\}\}|[\w-]+/g)), '', 'constructor', '__proto__', 'toString'];
  const word = fc.constantFrom(...words);
  const value = fc.oneof(
    { arbitrary: word, weight: 6 },
    fc.constantFrom(undefined, true, -1, 1.5, NaN, new Date(0), [], {}),
    fc.array(word, { maxLength: 2 }),
    fc.dictionary(word, word, { maxKeys: 2 }),
  );

  test('with values changed', () => {
    const edits = fc.array(fc.tuple(fc.nat(), value), { minLength: 1, maxLength: 2 });
    fc.assert(
      fc.property(edits, (changes) => {
        const data = parse(everyStep);
        const all = places(data);
        for (const [at, replacement] of changes) {
          const [owner, key] = all[at % all.length];
          if (replacement !== undefined || !Array.isArray(owner)) owner[key] = replacement;
        }
        survives(stringify(data));
      }),
      { seed: 1, numRuns: 400 },
    );
  });

  test('with text cut and spliced', () => {
    const at = fc.nat(everyStep.length);
    fc.assert(
      fc.property(at, fc.nat(30), fc.oneof(word, fc.string({ unit: 'binary', maxLength: 4 })), (start, length, text) =>
        survives(everyStep.slice(0, start) + text + everyStep.slice(start + length)),
      ),
      { seed: 2, numRuns: 300 },
    );
  });
});
