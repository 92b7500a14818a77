import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { programsOf } from '../../src/catalog/bundle.js';
import { Catalog } from '../../src/catalog/catalog.js';
import { advance, begin, pendingEffects } from '../../src/engine/engine.js';
import { replay } from '../../src/engine/replay.js';
import { agent, call, command, gate, patternFile, verdict } from '../support/pattern.js';
import { packageRoot } from '../support/project.js';
import { play, startedEvent } from './world.js';

const catalog = new Catalog({ packageRoot });

function shipped(name) {
  return { ...programsOf(catalog.bundle(name, packageRoot).bundle, name), orchestration: '/run' };
}

function written(patterns) {
  const { bundle } = catalog.bundle('task', packageRoot);
  return {
    ...programsOf({ ...bundle, patterns: { ...bundle.patterns, own: patternFile(patterns) } }, 'own'),
    orchestration: '/run',
  };
}

function deepFreeze(value) {
  if (typeof value !== 'object' || value === null || Object.isFrozen(value)) return value;
  Object.values(Object.freeze(value)).forEach(deepFreeze);
  return value;
}

function ending(state, more = {}) {
  const [{ thread, key }] = pendingEffects(state);
  return { type: 'step-ended', thread, key, outcome: 'succeeded', ...more };
}

describe.each([
  ['build', {}],
  ['build', { approve_plan: 'yes' }],
  ['until', {}],
  ['map', {}],
  ['task', {}],
  ['tournament-then-judge', {}],
  ['specialist-critic-bank', {}],
])('%s %j, with outcomes, stops and resumes at random', (name, parameters) => {
  const context = shipped(name);
  const started = startedEvent(context.main, parameters);
  const property = (runs, check) => fc.assert(fc.property(fc.nat(), check), { seed: 1225, numRuns: runs });

  test('stopping after any event and continuing from the ledger gives the same run', () => {
    property(3, (seed) => {
      const whole = play(context, begin(context, started), seed, { until: 80 });
      for (let cut = 0; cut <= whole.events.length; cut++) {
        const state = replay(context, [started, ...whole.events.slice(0, cut)], 'run');
        const rest = play(context, state, seed, { from: cut, until: 80 });
        expect(JSON.stringify(rest)).toBe(JSON.stringify({ events: whole.events.slice(cut), state: whole.state }));
      }
    });
  });

  test('the state is plain data that no event changes in place, and a running run always wants something', () => {
    property(15, (seed) => {
      const frozen = play(context, begin(context, started), seed, { between: deepFreeze });
      const copied = play(context, begin(context, started), seed, {
        between: (state) => JSON.parse(JSON.stringify(state)),
      });
      expect(JSON.stringify(copied.events)).toBe(JSON.stringify(frozen.events));
    });
  });
});

test('ten thousand rounds of a recursion take no more state than ten', () => {
  const context = written({
    main: [call('first', 'round')],
    round: [
      agent('work', { outputs: [{ name: 'note', path: 'note.md' }] }),
      gate('check', 'true'),
      { if: { check: 'red' }, then: 'again' },
    ],
    again: [call('next', 'round')],
  });
  let state = begin(context, startedEvent(context.main));
  const sizeAfter = (rounds) => {
    for (let round = 0; round < rounds; round++) {
      state = advance(context, state, ending(state));
      state = advance(context, state, ending(state, { outcome: 'failed' }));
    }
    return JSON.stringify(state).replace(/\d+/g, '0').length;
  };
  const early = sizeAfter(10);
  expect(sizeAfter(10_000)).toBe(early);
});

test('a loop that never reaches a step stops instead of spinning', () => {
  const context = written({
    main: [
      command('decide', 'true', { outputs: [{ ...verdict('mode', 'idle', 'work'), scope: 'run' }] }),
      call('first', 'round'),
    ],
    round: [{ if: 'mode', then: { idle: 'again', work: 'working' } }],
    working: [command('work', 'true')],
    again: [agent('never', { inputs: ['{{missing}}'] }), { if: { never: 'failed' }, then: 'once_more' }],
    once_more: [call('next', 'round')],
    unused: [command('other', 'true', { outputs: [{ name: 'missing', path: 'missing', scope: 'run' }] })],
  });
  const state = begin(context, startedEvent(context.main));
  const idle = advance(context, state, ending(state, { outputs: { mode: { path: 'x', value: 'idle' } } }));
  expect(pendingEffects(idle)).toMatchObject([
    { type: 'stop', stop: { kind: 'failure', note: expect.stringMatching(/round and round/) } },
  ]);
});

test('an answer to a question that is no longer open is an error', () => {
  const context = written({ main: [agent('work'), gate('check', 'true')] });
  const first = begin(context, startedEvent(context.main));
  const second = advance(context, first, ending(first));
  expect(() => advance(context, second, ending(first, { commit: 'late' }))).toThrow(/waits for gate 0002-check/);
});
