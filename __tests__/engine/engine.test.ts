import { expect, test } from '@jest/globals';
import { programsOf } from '../../src/catalog/bundle.js';
import { Catalog } from '../../src/catalog/catalog.js';
import { advance, begin, pendingEffects } from '../../src/engine/engine.js';
import { agent, call, command, gate, patternFile, verdict } from '../support/pattern.js';
import { packageRoot } from '../support/project.js';
import { startedEvent } from './world.js';

const catalog = new Catalog({ packageRoot });

function written(patterns) {
  const { bundle } = catalog.bundle('task', packageRoot);
  return {
    ...programsOf({ ...bundle, patterns: { ...bundle.patterns, own: patternFile(patterns) } }, 'own'),
    orchestration: '/run',
  };
}

function ending(state, more = {}) {
  const [{ thread, key }] = pendingEffects(state);
  return { type: 'step-ended', thread, key, outcome: 'succeeded', ...more };
}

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
