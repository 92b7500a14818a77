import { expect, test } from '@jest/globals';
import { readConfig } from '../../src/catalog/config.js';
import { parseDuration, parseOptions } from '../../src/options/parse.js';
import { Project } from '../support/project.js';

const project = new Project();
const flag = (key) => `--${key}`;

function configured(text) {
  project.write({ '.gantry/config.toml': text });
  return readConfig(project.dir);
}

test('no file means no options', () => {
  expect(readConfig(project.home)).toStrictEqual({});
});

test('the file is read as flags are spelled, however it was saved', () => {
  const lines = [
    'gate = "npm test"',
    'max-cost-usd = 7.5',
    'gate-timeout = "1h30m"',
    'protect = "ci/**"',
    'no-decorate = true',
  ];
  expect(configured(`\uFEFF${[...lines, '[stages.review]', 'agent = "codex"'].join('\r\n')}`)).toStrictEqual({
    gate: 'npm test',
    maxCostUsd: 7.5,
    gateTimeoutMs: 5_400_000,
    protect: ['ci/**'],
    decorate: false,
    stages: { review: { agent: 'codex' } },
  });
});

test('every fault of the file has its line and its fix', () => {
  const text = 'max_sessions = 3\ngate-timeout = 90\n\n[stages.review]\nagent = "codx"';
  expect(() => configured(text)).toThrow(
    /^\.gantry\/config\.toml:1: .*"max-sessions"\?\n.*:2: .*"90s".*\n.*:5: .*Did you mean "codex"\?$/,
  );
});

test('flags and inputs may be text, and what is empty or foreign says nothing', () => {
  const raw = {
    'max-sessions': '12',
    decorate: 'false',
    copy: '.env\n\n *.pem ',
    model: '',
    gate: undefined,
    json: true,
  };
  expect(parseOptions(raw, flag)).toStrictEqual({ maxSessions: 12, decorate: false, copy: ['.env', '*.pem'] });
});

test.each([
  ['max-sessions', '1.5'],
  ['max-sessions', '-1'],
  ['max-sessions', '0x10'],
  ['max-cost-usd', '$5'],
  ['max-cost-usd', Infinity],
  ['session-timeout', '20'],
  ['decorate', 'perhaps'],
  ['sandbox', 'on'],
  ['gate', '  '],
])('--%s %j is refused by name', (key, value) => {
  expect(() => parseOptions({ [key]: value }, flag)).toThrow(new RegExp(`^--${key} (must|cannot) `));
});

test('a duration needs its unit, and must fit a timer', () => {
  expect(['500ms', '90s', '1.5 hours', '1h 30m'].map((text) => parseDuration(text))).toEqual([
    500, 90_000, 5_400_000, 5_400_000,
  ]);
  for (const text of ['', '5', '0s', '-1s', '25d', '5 fortnights']) {
    expect(() => parseDuration(text, 'job-timeout')).toThrow(/^job-timeout must be a duration/);
  }
});
