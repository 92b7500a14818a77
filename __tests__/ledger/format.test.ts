import { expect, test } from '@jest/globals';
import { LEDGER_FORMAT, parseLedger } from '../../src/ledger/format.js';
import { DEFAULT_SETTINGS } from '../../src/options/settings.js';

const started = { type: 'started', format: 1, settings: { maxSessions: 3 }, origin: {} };
const parse = (...entries) => parseLedger(entries.map((entry) => `${JSON.stringify(entry)}\n`).join(''), 'ledger');

test('a setting that a stored run lacks gets its default', () => {
  const entries = parse(started, { type: 'opened', settings: { gate: 'true' }, origin: {} });
  expect(entries.map(({ settings }) => settings)).toEqual([
    { ...DEFAULT_SETTINGS, maxSessions: 3 },
    { ...DEFAULT_SETTINGS, gate: 'true' },
  ]);
});

test("format 1's origin, which was all text, is typed, and a typed one stays as it is", () => {
  const text = { issue: '7', ref: '12', jobsUsed: '2', keepsThrough: '', budgetInputs: '{"maxJobs":10}' };
  const typed = { issue: 7, ref: '12', jobsUsed: 2, keepsThrough: null, budgetInputs: { maxJobs: 10 } };
  for (const origin of [text, typed]) expect(parse({ ...started, origin })[0].origin).toEqual(typed);
});

test.each([
  [[{ ...started, format: LEDGER_FORMAT + 1 }], /newer Gantry/],
  [[started, { type: 'levitated' }], /^ledger:2 has an unknown event, "levitated"/],
  [[started, null], /^ledger:2 is damaged/],
  [[{ type: 'paused' }], /not a ledger/],
])('%j is refused with its cause', (entries, cause) => {
  expect(() => parse(...entries)).toThrow(cause);
});
