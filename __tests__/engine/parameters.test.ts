import { expect, test } from '@jest/globals';
import { advance, begin, pendingEffects } from '../../src/engine/engine.js';
import { checkProgram } from '../../src/pattern/check/check.js';
import { header, load } from '../pattern/sources.js';
import { startedEvent } from './world.js';

/** Lets every step succeed after `minutes`, and gives the effects up to the first that is no step. */
function effectsOf(text, parameters = {}, minutes = 0) {
  const { program } = load(header() + text);
  const context = { main: program, merge: program, orchestration: '/run' };
  let state = begin(context, startedEvent(program, parameters));
  for (const effects = []; ;) {
    const [effect] = pendingEffects(state);
    if (effects.push(effect) > 50 || !effect.context) return effects;
    const { thread, key, type: kind } = effect;
    state = advance(context, state, { type: 'step-started', thread, key, kind, at: new Date(0).toISOString() });
    const at = new Date(minutes * 60_000).toISOString();
    state = advance(context, state, { type: 'step-ended', thread, key, outcome: 'succeeded', at });
  }
}

const routed = (otherwise) => `
[patterns.main]
parameters = [{ name = "mode", default = "" }]
steps = [{ if = "mode", then = { "" = "nothing", quick = "hurry" }${otherwise} }]
[patterns.hurry]
steps = [{ name = "hurry", type = "command", run = "true" }]`;

test('`if` reads a parameter, and a value with no arm takes `else` or fails', () => {
  const first = (mode, otherwise = '') => effectsOf(routed(otherwise), { mode })[0];
  expect([first('').type, first('quick').step, first('constructor', ', else = "hurry"').step]).toEqual([
    'derive-merge',
    'hurry',
    'hurry',
  ]);
  expect(first('slow').stop).toMatchObject({ kind: 'failure', note: expect.stringContaining('mode is "slow"') });
  expect(() => load(`${header()}${routed('')}\n[[patterns.other.steps]]\nif = "mdoe"\nthen = {}`)).toThrow('"mode"');
});

test('a value is passed down through patterns that do not declare it, unless a caller gives another', () => {
  const effects = effectsOf(`
[patterns.main]
parameters = [{ name = "down", default = "top", pass_down = true }, { name = "plain", default = "top" }]
steps = [{ name = "a", type = "call", pattern = "middle" }, { name = "b", type = "call", pattern = "leaf", parameters = { down = "given" } }]
[patterns.middle]
steps = [{ name = "c", type = "call", pattern = "leaf" }]
[patterns.leaf]
parameters = [{ name = "down", default = "own" }, { name = "plain", default = "own" }]
steps = [{ name = "show", type = "command", run = "true" }]`);
  expect(effects.slice(0, 2).map(({ context }) => context.variables)).toMatchObject([
    { down: 'top', plain: 'own' },
    { down: 'given', plain: 'own' },
  ]);
});

const looping = (budget, step = 'type = "agent", prompt = "execute", read_only = true') => `
[patterns.main]
steps = [{ name = "loop", type = "call", pattern = "round"${budget} }]
[patterns.round]
steps = [{ name = "work", ${step} }, { name = "again", type = "call", pattern = "round" }]`;

test.each([undefined, 'type = "command", run = "true"'])('a budget in minutes ends a loop (%s)', (step) => {
  const effects = effectsOf(looping(', budget = { minutes = 10 }', step), {}, 4);
  expect([effects.length - 1, effects.at(-1).stop.note]).toEqual([3, expect.stringContaining('budget of 10 minutes')]);
});

test('`pattern check` takes a budget for a brake', () => {
  const findings = (budget) => checkProgram(load(header() + looping(budget))).findings.map(({ kind }) => kind);
  expect([findings(''), findings(', budget = { sessions = 3 }')]).toEqual([['unbraked-loop'], []]);
});
