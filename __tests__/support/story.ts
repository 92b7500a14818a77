import { LEDGER_FORMAT } from '../../src/ledger/format.js';
import { extendView, viewOf } from '../../src/ledger/view.js';
import { DEFAULT_SETTINGS } from '../../src/options/settings.js';

export const RUN = 'search-1a2b3c4d';

/** A ledger written by hand, for the tests of reports. Each entry comes ten seconds after the last. */
export class Story {
  entries = [];
  /** Called with each later entry, once the view holds it. */
  onEntry = () => {};

  constructor(started = {}) {
    this.entries.push({
      type: 'started',
      at: this.#now(),
      format: LEDGER_FORMAT,
      run: RUN,
      plan: 'search',
      pattern: 'build',
      parameters: {},
      source: { parameter: 'plan_source', path: 'plan.md', title: 'Add search', excerpt: 'Let people find notes.' },
      branch: `gantry/${RUN}`,
      home: 'main',
      base: 'b'.repeat(40),
      supplied: [],
      settings: { ...DEFAULT_SETTINGS, gate: 'npm test' },
      ...started,
      origin: { jobUrl: 'https://github.example/acme/app/actions/runs/1', ...started.origin },
    });
    this.view = viewOf(this.entries);
  }

  add(event) {
    const entry = { ...event, at: this.#now() };
    this.entries.push(entry);
    extendView(this.view, entry);
    this.onEntry(entry);
    return this;
  }

  /** Starts a step, and gives its `key` and a function that ends it. */
  begin(step, kind, { thread = 'main', ...facts } = {}) {
    const key = `${this.view.steps.length + 1}-${step}`;
    this.add({ type: 'step-started', thread, key, step, kind, commit: this.view.head, ...facts });
    const end = (result = {}) => {
      this.add({ type: 'step-ended', thread, key, outcome: 'succeeded', ...result });
      return result.commit && thread === 'main' ? this.add({ type: 'branch-moved', commit: result.commit }) : this;
    };
    return { key, end };
  }

  session(task, commit, result = {}) {
    return this.begin('execute', 'agent', { task, agent: 'claude' }).end({ commit, costUsd: 0.25, ...result });
  }

  gate(task, result = {}) {
    return this.begin('build_gate', 'gate', { task, command: '"$orchestration"/bin/gate' }).end({
      excerpt: '12 passed',
      ...result,
    });
  }

  review(task, note, value = 'complete') {
    const verdict = { value, passed: value === 'complete', note };
    return this.begin('review', 'agent', { task, stage: 'review' }).end({ verdict, costUsd: 0.05 });
  }

  startTask(id, facts = {}) {
    const parent = id.includes('/') ? id.slice(0, id.lastIndexOf('/')) : undefined;
    return this.add({ type: 'task-started', thread: 'main', key: id, id, parent, directory: id, ...facts });
  }

  endTask(id, status = 'done', reason = undefined) {
    return this.add({ type: 'task-ended', thread: 'main', key: id, id, status, reason, commit: this.view.head });
  }

  /** A task that is built, green and approved. */
  task(id, commit, note = `Read ${id}.`) {
    return this.startTask(id).session(id, commit).gate(id).review(id, note).endTask(id);
  }

  stop(stop = {}) {
    return this.add({ type: 'stopped', stop: { kind: 'authored', step: 'build_gate', note: 'Still red.', ...stop } });
  }

  pause(reason, note = 'Paused.', question = undefined) {
    return this.add({ type: 'paused', pause: { reason, note, question } });
  }

  resume(by = undefined) {
    return this.add({ type: 'resumed', by });
  }

  complete(green = true) {
    return this.add({ type: 'completed', commit: this.view.head, green, note: 'The work is pushed.' });
  }

  #now() {
    return new Date(Date.UTC(2026, 0, 5, 9) + this.entries.length * 10_000).toISOString();
  }
}
