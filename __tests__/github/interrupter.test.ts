import { expect, test } from '@jest/globals';
import { nearDeadline } from '../../src/github/job/interrupter.js';

const MINUTE = 60_000;

const session = (job, stage, minutes) => ({
  kind: 'agent',
  job,
  stage,
  result: {},
  startedAt: new Date(0).toISOString(),
  endedAt: new Date(minutes * MINUTE).toISOString(),
});
const steps = [session('earlier', 'execute', 40), session('earlier', 'execute', 50), session('this', 'review', 5)];

test.each([
  ['hands over before a session of a stage that takes longer', 'this', { type: 'agent', stage: 'execute' }, 'deadline'],
  ['starts a session of a stage that takes less', 'this', { type: 'agent', stage: 'review' }, undefined],
  ['judges a new stage by all the sessions', 'this', { type: 'agent', stage: 'plan' }, 'deadline'],
  ['starts a gate', 'this', { type: 'gate' }, undefined],
  ['starts its first session, however long', 'next', { type: 'agent', stage: 'execute' }, undefined],
])('with half an hour left, a job %s', (_name, id, effect, reason) => {
  expect(nearDeadline({ id, deadline: Date.now() + 30 * MINUTE }, { steps }, effect)?.reason).toBe(reason);
});
