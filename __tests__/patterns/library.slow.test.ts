import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { packageRoot, Project } from '../support/project.js';

const GATE = '[ ! -e broken ] || { echo "the build is broken"; exit 1; }';
const BUILDER = 'echo "round $nth" > "${task:-work}.txt"';

/** A critic that fails the work the first time, and passes it from then on. */
const failsOnce = (verdict, report) =>
  `say ${report} "Finding $nth."; if [ $nth = 1 ]; then say ${verdict} fail; else say ${verdict} pass; fi`;
const critic = failsOnce('critic_verdict', 'critic_report');

const covered = [];

/** A test in which `start(code, parameters)` runs that pattern on a fresh project. */
function shape(name, title, agent, check, plan = 'Add search.\n') {
  covered.push(name);
  test(`${name}: ${title}`, async () => {
    const project = new Project({ 'plan.md': plan }).agent({ builder: BUILDER, ...agent });
    const start = (code, parameters = {}) => {
      const options = Object.entries(parameters).flatMap((pair) => ['--param', ...pair]);
      return project.run(code, '--pattern', name, 'plan.md', ...options, '--gate', GATE, '--no-decorate');
    };
    await check(project, start);
  });
}

shape(
  'grind-loop',
  'a red gate goes to a fresh builder',
  { builder: `${BUILDER}; if [ $nth = 1 ]; then touch broken; else rm broken; fi` },
  async (project, start) => {
    await start(0);
    expect(project.prompt('builder', 2)).toMatch(/Add search[^]*the build is broken/);
    expect(project.git('show', 'main:work.txt')).toBe('round 2');
  },
);

shape(
  'grind-loop',
  'it stops at five rounds, and a resume buys one more',
  { builder: 'touch broken' },
  async (project, start) => {
    const { stop } = await start(1);
    expect([stop.kind, project.count('builder')]).toEqual(['authored', 5]);
    await project.run(1, 'resume');
    expect(project.count('builder')).toBe(6);
  },
);

shape(
  'contradiction-seeker',
  'the builder gets the counterexample, and the critic changes nothing',
  { critic: `touch meddled; ${critic}` },
  async (project, start) => {
    await start(0, { claim: 'It is idempotent.' });
    expect(project.prompt('critic')).toMatch(/It is idempotent[^]*\+round 1/);
    expect(project.prompt('builder', 2)).toMatch(/## Feedback\n\nFinding 1\./);
    expect(project.files('main')).toEqual(['plan.md', 'work.txt']);
  },
);

shape('dual-bar', 'both sides are told the aspiration', { critic }, async (project, start) => {
  await start(0, { aspiration: 'Instant results.' });
  expect(project.sessions()).toEqual(['builder', 'critic', 'builder', 'critic']);
  for (const step of ['builder', 'critic']) expect(project.prompt(step)).toContain('Instant results.');
});

shape('review-gate', 'a person sends it back, then accepts it', { critic }, async (project, start) => {
  expect((await start(3)).pause.reason).toBe('approval');
  await project.run(3, 'approve', 'revise', '--note', 'Rank by date.');
  expect(project.prompt('builder', 3)).toMatch(/## Feedback[^]*Rank by date\./);
  expect(project.files('main')).toEqual(['plan.md']);
  await project.run(0, 'approve', 'yes');
  expect(project.git('show', 'main:work.txt')).toBe('round 3');
});

shape(
  'heterogeneous-critic',
  'the critic has a stage of its own, and a refusal stops the run',
  { outside_critic: failsOnce('outside_verdict', 'outside_report') },
  async (project, start) => {
    const { run } = await start(3);
    const stages = project.ledger(run).flatMap(({ stage }) => stage ?? []);
    expect(stages).toEqual(['execute', 'outsider', 'execute', 'outsider']);
    const { stop } = await project.run(1, 'approve', 'no', '--note', 'Not this quarter.');
    expect(stop.note).toContain('Not this quarter.');
  },
);

shape('metric-sandwich', 'the critic sees only work that measured well', { critic }, async (project, start) => {
  await start(0, { metric: 'if grep -q "round 1" work.txt; then echo "too slow"; exit 1; fi' });
  expect(project.sessions()).toEqual(['builder', 'builder', 'critic', 'builder', 'critic']);
  expect(project.prompt('builder', 2)).toContain('```\ntoo slow\n');
});

shape(
  'spec-then-loop',
  'the approved key is the brief',
  { write_answer_key: 'say answer_key "Key $nth."', critic },
  async (project, start) => {
    await start(3);
    await project.run(3, 'approve', 'revise');
    expect(project.prompt('write_answer_key', 2)).toMatch(/They left no note[^]*Key 1\./);
    await project.run(0, 'approve', 'yes');
    for (const step of ['builder', 'critic']) expect(project.prompt(step)).toContain('```\nKey 2.\n```');
  },
);

shape(
  'spec-then-loop',
  'a builder cannot move the bar',
  {
    write_answer_key: 'say answer_key Hard.',
    builder: 'echo Easy. > "$GANTRY_ORCHESTRATION/state/answer-key.md"',
  },
  async (project, start) => {
    await start(3);
    expect((await project.run(1, 'approve', 'yes')).stop.kind).toBe('integrity');
  },
);

shape(
  'debate-then-build',
  'the judge reads both sides, and the builder only the ruling',
  {
    propose: 'say proposal "Use an index."',
    oppose: 'say counterproposal "Scan instead."',
    rebut: 'say rebuttal "Scans are slow."',
    judge_debate: 'say chosen_plan "Build the index."',
  },
  async (project, start) => {
    await start(3);
    expect(project.prompt('judge_debate')).toMatch(/Use an index[^]*Scan instead[^]*Scans are slow/);
    await project.run(0, 'approve', 'yes');
    expect(project.prompt('builder')).toContain('Build the index.');
    expect(project.prompt('builder')).not.toContain('Scan instead.');
  },
);

shape(
  'fresh-grind-rare-judge',
  'each phase is judged by itself',
  { plan_phases: 'brief phases 01-a.md First; brief phases 02-b.md Second', critic },
  async (project, start) => {
    await start(0);
    expect(project.sessions().filter((session) => session.startsWith('critic'))).toEqual([
      'critic 01-a',
      'critic 01-a',
      'critic 02-b',
    ]);
    expect(project.prompt('critic', 3)).toContain('b/02-b.txt');
    expect(project.prompt('critic', 3)).not.toContain('b/01-a.txt');
  },
);

shape(
  'gauntlet-decomposed',
  'no piece is built before the cut is approved',
  { cut_pieces: 'brief pieces 01-a.md First; brief pieces 02-b.md Second', critic },
  async (project, start) => {
    await start(3, { reference: 'the old site' });
    expect(project.sessions()).toEqual(['cut_pieces']);
    await project.run(0, 'approve', 'yes');
    expect(project.prompt('critic', 3)).toMatch(/the old site[^]*Second/);
    expect(project.files('main')).toEqual(['01-a.txt', '02-b.txt', 'plan.md']);
  },
);

shape(
  'ownership-not-swarm',
  'the pieces are built together, on top of the core',
  {
    assign_owners: `brief owned_parts core.md Core; say fan_out yes
      brief independent_pieces left.md Left; brief independent_pieces right.md Right`,
    builder: `touch "$LOG/$task"
      if [ $task = core ]; then echo core > core.txt; else await_file left; await_file right; cp core.txt $task.txt; fi`,
  },
  async (project, start) => {
    await start(0);
    expect(project.files('main')).toEqual(['core.txt', 'left.txt', 'plan.md', 'right.txt']);
    expect(project.git('show', 'main:left.txt')).toBe('core');
  },
);

shape(
  'ralph-loop',
  'each open item of a list, as people save it, gets a fresh builder',
  {},
  async (project, start) => {
    await start(0);
    expect(project.sessions()).toEqual(['builder item-001', 'builder item-002']);
    expect(project.prompt('builder', 1)).toContain('```\nIndex it\n  - with stemming\n```');
    expect(project.prompt('builder', 2)).toContain('```\nRank it\n```');
  },
  '\uFEFF- [ ] Index it\r\n  - with stemming\r\n- [x] Parse it\r\n\r\n# Later\r\n```\r\n- not an item\r\n```\r\n- a note\r\n1. [ ] Rank it',
);

shape('ralph-loop', 'a plan with no list costs nothing', {}, async (project, start) => {
  expect((await start(1)).stop.note).toContain('no open list item');
  expect(project.sessions()).toEqual([]);
});

shape(
  'backlog',
  'the planner is shown its backlog and the gate, and a critic judges the goal',
  {
    pick_next: `say backlog_items '[{"title": "Stemming", "status": "deferred", "note": "Later."}]'
      if [ $nth = 1 ]; then say next_move build; brief next_brief index.md '# Index it'; else say next_move done; fi`,
    critic: 'say critic_verdict pass; say critic_report Met.',
  },
  async (project, start) => {
    await start(0);
    expect(project.sessions()).toEqual(['pick_next', 'builder index', 'pick_next', 'critic']);
    expect(project.prompt('pick_next', 2)).toMatch(/"Stemming", "status": "deferred"[^]*exited with code 0/);
  },
);

shape(
  'research-then-fork',
  'each builder follows on from the one study',
  {
    study_project: 'brief forked_pieces a.md A; brief forked_pieces b.md B; echo "It uses SQLite."',
    forked_builder: BUILDER,
  },
  async (project, start) => {
    await start(0);
    expect([project.count('study_project'), project.files('main')]).toEqual([1, ['a.txt', 'b.txt', 'plan.md']]);
    expect(project.prompt('forked_builder', 2)).toContain('It uses SQLite.');
  },
);

shape(
  'red-team-loop',
  'a breach is replayed, and the builder sees only its traces',
  {
    attacker: `if [ $nth = 1 ]; then
        say attack_verdict breached; say attack_traces 'An empty query crashes.'; tool attack_script 'grep -q "round 2" work.txt'
      else say attack_verdict held; say attack_traces 'Tried it all.'; fi`,
  },
  async (project, start) => {
    await start(0);
    expect(project.sessions()).toEqual(['builder', 'attacker', 'builder', 'attacker']);
    expect(project.prompt('builder', 2)).toContain('```\nAn empty query crashes.\n```');
    expect(project.prompt('builder', 2)).not.toContain('Add search.');
  },
);

shape(
  'retrospective-rewrite',
  'a run that fails still gets its retrospective',
  {
    builder: '[ $nth -gt 2 ] && rm broken || touch broken',
    researcher: 'say retrospective written; say proposals Ideas.',
  },
  async (project, start) => {
    await start(1, { max_rounds: '2' });
    expect(project.sessions()).toEqual(['builder', 'builder', 'researcher']);
    await project.run(0, 'resume');
    expect(project.count('researcher')).toBe(2);
  },
);

const SPECIALISTS = ['correctness', 'security', 'performance', 'clarity'];

shape(
  'specialist-critic-bank',
  'the judge gets all four reports',
  {
    ...Object.fromEntries(SPECIALISTS.map((name) => [`${name}_critic`, `say ${name}_report "On ${name}."`])),
    triage: failsOnce('triage_verdict', 'triage_report'),
  },
  async (project, start) => {
    await start(3);
    for (const name of SPECIALISTS) {
      expect(project.prompt(`${name}_critic`)).toContain('+round 1');
      expect(project.prompt('triage')).toContain(`On ${name}.`);
    }
    await project.run(0, 'approve', 'yes');
    expect(project.git('show', 'main:work.txt')).toBe('round 2');
  },
);

shape(
  'taste-polish',
  "each round's captures come from a server of that round",
  {
    taste_critic: `cat "$GANTRY_ORCHESTRATION"/captures/* >> "$LOG/seen"; ${failsOnce('taste_verdict', 'taste_report')}`,
  },
  async (project, start) => {
    const page = join(project.log, 'page');
    await start(0, {
      reference: 'the old site',
      serve: `cp work.txt ${page}; sleep 600`,
      ready: `cmp work.txt ${page}`,
      capture: `cp ${page} "$captures/home.txt"`,
    });
    expect(project.lines('seen')).toEqual(['round 1', 'round 2']);
  },
);

shape('taste-polish', 'no capture is no pass', {}, async (project, start) => {
  expect((await start(1, { reference: 'the old site', capture: 'true' })).stop.note).toContain('wrote nothing');
  expect(project.sessions()).toEqual(['builder']);
});

shape(
  'tournament-then-judge',
  'a broken candidate drops out, and the winner is finished',
  {
    builder: `if [ -e draft.txt ]; then touch finished.txt; else
        case $prompt in
          *'smallest change'*) touch broken ;;
          *'Put failure first'*) echo sturdy > draft.txt ;;
          *) echo bold > draft.txt ;;
        esac; fi`,
    judge: 'say winner sturdiest; say judge_report "It lacks docs."',
  },
  async (project, start) => {
    await start(0);
    expect(project.prompt('judge')).toContain('+sturdy');
    expect(project.prompt('judge')).toContain('+bold');
    expect(project.files('main')).toEqual(['draft.txt', 'finished.txt', 'plan.md']);
    expect(project.git('show', 'main:draft.txt')).toBe('sturdy');
  },
);

shape(
  'patrol-pulse',
  'tickets are filed under the priority that a person gives',
  {
    investigator: 'say patrol_result found; say findings "It is real."',
    ticket_writer: 'brief tickets old-parser.md "Upgrade it."',
  },
  async (project, start) => {
    await start(3, { scan: 'echo "parser is outdated"; false' });
    expect(project.prompt('investigator')).toContain('parser is outdated');
    await project.run(0, 'approve', 'now');
    expect(project.files('main')).toEqual(['docs/tickets/now/old-parser.md', 'plan.md']);
  },
);

shape('patrol-pulse', 'a quiet scan costs nothing', {}, async (project, start) => {
  await start(0, { scan: 'true' });
  expect(project.sessions()).toEqual([]);
});

/** A test of a fragment, through a pattern of the user's own that builds the plan and then calls it. */
function fragment(name, title, parameters, agent, check) {
  covered.push(name);
  test(`${name}: ${title}`, async () => {
    const project = new Project({ 'plan.md': 'Add search.\n' }).agent(agent);
    const caller = `[header]
      pattern_language_compatibility = "3"
      entry = "caller"
      include = ["${name}.toml"]
      [patterns.caller]
      parameters = [{ name = "plan", kind = "path", declared_plan_source = true }]
      steps = [
        { name = "work", type = "agent", prompt = "execute" },
        { name = "last", type = "call", pattern = "${name.replaceAll('-', '_')}", parameters = { ${parameters} } },
      ]`;
    project.write({ 'caller.toml': caller }, project.root);
    await check(project, (code) => project.run(code, '--pattern', '../caller.toml', 'plan.md', '--no-decorate'));
  });
}

fragment(
  'human-gated-irreversible',
  'the action waits for a yes, and is not repeated after an interruption',
  `action = 'echo ran >> "$HOME/../log/actions"; sleep 600'`,
  {},
  async (project, start) => {
    await start(3);
    expect(existsSync(join(project.log, 'actions'))).toBe(false);

    const { child, done } = project.start(['approve', 'yes']);
    await project.waitFor('actions');
    child.kill('SIGTERM');
    await done;

    expect((await project.run(1, 'resume')).stop.note).toContain('may have partly taken effect');
    expect(project.lines('actions')).toEqual(['ran']);
  },
);

fragment(
  'human-gated-irreversible',
  'an approved action completes',
  `action = 'touch shipped'`,
  {},
  async (project, start) => {
    await start(3);
    await project.run(0, 'approve', 'yes');
    expect(project.files('main')).toContain('shipped');
  },
);

fragment(
  'merge-queue',
  'a red check is bisected, and a green one waits for a person',
  `integration_check = '${GATE}'`,
  { work: 'touch work.txt; [ $nth = 1 ] && touch broken || rm broken', bisector: 'say culprit_report "The first."' },
  async (project, start) => {
    await start(1);
    expect(project.prompt('bisector')).toContain('```\nthe build is broken\n');
    expect((await project.run(3, 'resume')).pause.reason).toBe('approval');
    await project.run(0, 'approve', 'yes');
    expect(project.files('main')).toEqual(['plan.md', 'work.txt']);
  },
);

test('every pattern of the library is run above', () => {
  const files = readdirSync(join(packageRoot, 'patterns/library')).filter((file) => !file.endsWith('.test.toml'));
  expect([...new Set(covered)].map((name) => `${name}.toml`).sort()).toEqual(files.sort());
  expect(files).toHaveLength(22);
});
