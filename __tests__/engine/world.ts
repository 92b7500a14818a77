import { createHash } from 'node:crypto';
import { advance, pendingEffects } from '../../src/engine/engine.js';
import { DEFAULT_SETTINGS } from '../../src/options/settings.js';

export function startedEvent(program, parameters = {}) {
  const declared = program.patterns[program.header.entry].parameters;
  const source = declared.find((each) => each.declaredPlanSource);
  return {
    type: 'started',
    format: 1,
    run: 'plan-00000000',
    plan: 'plan',
    pattern: program.name,
    parameters: { ...Object.fromEntries(declared.map((each) => [each.name, each.default ?? 'given'])), ...parameters },
    source: source && { parameter: source.name, path: '_frozen/plan/plan.md', title: 'Plan', excerpt: 'Plan' },
    branch: 'gantry/plan-00000000',
    base: 'base',
    supplied: [],
    settings: DEFAULT_SETTINGS,
    origin: {},
  };
}

/** Continues from a state, with answers that depend on nothing but the seed and the question, and gives the new events. */
export function play(context, state, seed, { from = 0, until = 300, between = (each) => each } = {}) {
  const events = [];
  for (let index = from; index < until && state.status !== 'complete'; index++) {
    const roll = (what) => createHash('sha256').update(`${seed} ${index} ${what}`).digest().readUInt32BE() / 2 ** 32;
    const effects = pendingEffects(state);
    if (state.status === 'running' && effects.length === 0) throw new Error('A running run wants nothing.');

    const event =
      state.status === 'stopped'
        ? { type: 'resumed' }
        : answer(effects[Math.floor(roll('thread') * effects.length)], state, roll);
    events.push(JSON.parse(JSON.stringify(event)));
    state = between(advance(context, state, events.at(-1)));
  }
  return { events, state };
}

function answer(effect, state, roll) {
  const { thread, key } = effect;
  const reply = (event) => ({ thread, key, ...event });
  const commit = `commit-${key}`;
  if (roll('operator') < 0.005) return { type: 'stopped', stop: { kind: 'aborted', step: '', note: 'Aborted.' } };

  switch (effect.type) {
    case 'stop':
      return { type: 'stopped', stop: effect.stop };
    case 'complete':
      return { type: 'completed', commit: state.tip, green: effect.green, note: '' };
    case 'reword':
      return reply({ type: 'reworded', commit: `${commit}-reworded` });
    case 'restore':
      return reply({ type: 'restored', commit, adopted: effect.adopted });
    case 'undo-plan-change':
      return reply({ type: 'plan-change-undone', step: effect.step });
    case 'end-task':
      return reply({ type: 'task-ended', id: effect.id, status: effect.status, commit });
    case 'open-branches':
      return reply({ type: 'branches-opened', files: ['a.md', 'b.md', 'c.md'], limit: effect.limit });
    case 'collect-branches':
      return reply({ type: 'branches-collected' });
    case 'derive-merge': {
      const situation = roll('merge') < 0.3 ? 'conflicted' : undefined;
      return reply({
        type: 'merge-derived',
        from: 'main',
        theirs: 'theirs',
        commit,
        situation,
        files: [],
        gates: effect.gated ? [{ command: 'bin/gate' }] : [],
      });
    }
    case 'next-task': {
      const { done, file = `${done?.length}.md`, branch } = effect.pick;
      if (done?.length === 2) return reply({ type: 'list-exhausted' });
      const task = branch
        ? undefined
        : { root: 'orchestration', path: `list/${file}`, prompt: 'Do it.', keys: { gate: 'true' } };
      return reply({ type: 'task-started', id: key, directory: `_tasks/${key}`, file: task });
    }
    default:
      return reply(stepEnded(effect, roll));
  }
}

function stepEnded({ type, judges, key, outputs = [], readOnly }, roll) {
  const written = outputs.filter(
    ({ name, values, required }) => required || roll(name) < (values?.length === 1 ? 0.1 : 0.95),
  );
  const produced = written.map(({ name, path, values }) => {
    const value = values?.[roll(`first ${name}`) < 0.6 ? 0 : Math.floor(roll(`value ${name}`) * values.length)];
    return [name, values ? { path, value } : { path, text: '2' }];
  });
  const writes = type === 'agent' && !readOnly;
  return {
    type: 'step-ended',
    outcome: roll('outcome') < (judges ? 0.8 : type === 'gate' ? 0.25 : 0.03) ? 'failed' : 'succeeded',
    violation: roll('violation') < 0.01,
    commit: writes ? `commit-${key}` : undefined,
    draft: writes && roll('draft') < 0.5,
    outputs: Object.fromEntries(produced),
    planChange: writes && roll('plan') < 0.1 ? { diff: '+x', files: [] } : undefined,
  };
}
