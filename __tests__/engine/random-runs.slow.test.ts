import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { programsOf } from '../../src/catalog/bundle.js';
import { Catalog } from '../../src/catalog/catalog.js';
import { begin } from '../../src/engine/engine.js';
import { replay } from '../../src/engine/replay.js';
import { packageRoot } from '../support/project.js';
import { play, startedEvent } from './world.js';

const catalog = new Catalog({ packageRoot });

function shipped(name) {
  return { ...programsOf(catalog.bundle(name, packageRoot).bundle, name), orchestration: '/run' };
}

function deepFreeze(value) {
  if (typeof value !== 'object' || value === null || Object.isFrozen(value)) return value;
  Object.values(Object.freeze(value)).forEach(deepFreeze);
  return value;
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
