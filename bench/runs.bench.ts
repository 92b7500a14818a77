// Jest only loads these and names them, so that they can share the tests' scratch projects. They print and never judge.
import { test } from '@jest/globals';
import { Hub } from '../__tests__/support/hub/hub.js';
import { agent, call, each, gate, patternFile, taskFile } from '../__tests__/support/pattern.js';
import { cliPath, Project } from '../__tests__/support/project.js';
import { willing } from '../__tests__/support/scripted-agent.js';
import { median, milliseconds, print, seconds, sideBySide, timed, timedGantry, times } from './measure.js';

const INSTANT_AGENT = 'echo "$GANTRY_TASK" > last-task.txt';
const ONE_BY_ONE = patternFile({
  main: [each('all', '{{plan_source}}', 'one')],
  one: [agent('work', { prompt: '{{task.prompt}}' }), gate('check', '{{task.gate}}')],
});
const BARE_LOOP = `for task in list/*; do
  GANTRY_TASK=$task bash -c '${INSTANT_AGENT}' < "$task" && git add -A && git commit -qm "$task" && bash -c true
done`;

const run = (command, ...more) => [
  '--agent-command',
  command,
  '--no-decorate',
  '--max-sessions',
  '99999',
  '--json',
  ...more,
];

function repository(files, tasks) {
  const sources = Array.from({ length: files }, (_, n) => [`src/${n % Math.ceil(files / 100)}/${n}.txt`, `${n}\n`]);
  const list = Array.from({ length: tasks }, (_, n) => [`list/${n}.md`, taskFile('true')]);
  const project = new Project();
  project.git('config', 'gc.auto', '0');
  // The list stays out of the repository, whose size is then the same however many tasks there are.
  project.commit({ ...Object.fromEntries(sources), 'p.toml': ONE_BY_ONE, '.gitignore': 'list/\n' });
  project.write(Object.fromEntries(list));
  return project;
}

async function once(project, measure) {
  try {
    return await measure(project);
  } finally {
    await project.close();
  }
}

const gantryOver = (project) => timedGantry(project, ['--pattern', './p.toml', 'list', ...run(INSTANT_AGENT)]);
const loopOver = (project) => timed(project, 'bash', ['-c', BARE_LOOP]);
const msOf = async (result) => (await result).ms;

test('tasks', async () => {
  const [loop, gantry] = await sideBySide(
    3,
    [loopOver, gantryOver].map((measure) => () => msOf(once(repository(1000, 200), measure))),
  );
  print('200 tasks, beside a bare shell loop', times(gantry, loop), `${seconds(gantry)} and ${seconds(loop)}`);
});

test('scale', async () => {
  const [few] = await sideBySide(3, [() => msOf(once(repository(1000, 200), gantryOver))]);
  const many = await once(repository(1000, 2000), gantryOver);
  print(
    '2,000 tasks, beside 200',
    times(many.ms, few),
    `${seconds(many.ms)} and ${seconds(few)}; ${many.megabytes.toFixed(0)} MB at most`,
  );
});

test('boundary', async () => {
  const project = repository(100_000, 15);
  const clock = `date +%s%3N >> ${project.log}/clock`;
  const gaps = () =>
    project
      .lines('clock')
      .slice(-15)
      .map(Number)
      .flatMap((now, index, all) => (index > 0 ? now - all[index - 1] : []));
  project.commit({ 'p.toml': patternFile({ main: [each('all', '{{plan_source}}', 'one')], one: [agent('work')] }) });

  await timedGantry(project, [
    '--pattern',
    './p.toml',
    'list',
    ...run(`${clock}; ${INSTANT_AGENT}`, '--finish', 'branch'),
  ]);
  const gantry = median(gaps());
  await timed(project, 'bash', [
    '-c',
    `for n in {1..15}; do ${clock}; echo $n > out-$n; git add -A; git commit -qm $n; done`,
  ]);
  const git = median(gaps());
  print(
    'A boundary among 100,000 files, beside `git add -A` and `git commit`',
    times(gantry, git),
    `${milliseconds(gantry)} and ${milliseconds(git)}`,
  );
});

test('ledger', async () => {
  const pattern = patternFile({ main: [call('first', 'round')], round: [agent('work'), call('next', 'round')] });
  const pausedAfter = async (sessions) => {
    const project = new Project({ 'plan.md': 'Go round.\n', 'p.toml': pattern });
    const args = [
      '--pattern',
      './p.toml',
      'plan.md',
      '--agent-command',
      'true',
      '--no-decorate',
      '--max-sessions',
      String(sessions),
    ];
    await timedGantry(project, args, { code: 3 });
    return () => msOf(timedGantry(project, args, { code: 3 }));
  };
  const [short, long] = await sideBySide(5, [await pausedAfter(1), await pausedAfter(5000)]);
  print(
    'Continuing from 10,000 events, beside an empty ledger',
    `${seconds(long - short)} more`,
    `${seconds(long)} and ${seconds(short)}`,
  );
});

test('version', async () => {
  const project = new Project();
  const node =
    (...args) =>
    () =>
      msOf(timed(project, process.execPath, args));
  const [bare, gantry] = await sideBySide(21, [node('-e', '0'), node(cliPath, '--version')]);
  print(
    '`gantry --version`, beside `node -e 0`',
    times(gantry, bare),
    `${milliseconds(gantry)} and ${milliseconds(bare)}`,
  );
});

test('gates', async () => {
  const project = new Project({ 'plan.md': 'Build it.\n' }).agent(willing());
  await project.run(0, 'plan.md', '--gate', `echo "\${GANTRY_PROOF:-ordinary}" >> ${project.log}/gates`);
  const runs = project.lines('gates');
  const proofs = runs.filter((name) => name !== 'ordinary');
  print(
    'Gate runs in `build`, for one milestone of two tasks',
    runs.length - proofs.length,
    `and for the proof: ${proofs.join(', ')}`,
  );
});

test('parallel', async () => {
  const waitingAgent = String.raw`if [ "$GANTRY_STEP" = write_roster ]; then
    for n in {1..16}; do printf '+++\ngate = "true"\n+++\nWait.\n' > "$GANTRY_OUTPUT_ROSTER/$n.md"; done
  else
    sleep 2; echo done > "task-$$.txt"
  fi`;
  const withJobs = (jobs) => () => {
    const args = ['--map', 'list.md', '--param', 'jobs', jobs, ...run(waitingAgent)];
    return msOf(once(new Project({ 'list.md': 'Sixteen things.\n' }), (project) => timedGantry(project, args)));
  };
  const [one, four] = await sideBySide(1, [withJobs('1'), withJobs('4')]);
  print(
    '16 `map` tasks whose agent waits 2 s, `jobs = 4` beside 1',
    `${times(one, four)} sooner`,
    `${seconds(four)} and ${seconds(one)}`,
  );
});

test('needs', async () => {
  // Two tasks in a row, and then four that need only those.
  const waitingAgent = String.raw`case $GANTRY_STEP in
    plan_milestones) echo work > "$GANTRY_OUTPUT_PLAN_SCOPE"; echo All > "$GANTRY_OUTPUT_MILESTONES/1.md" ;;
    plan_sprints) for n in 1 2; do echo Wait. > "$GANTRY_OUTPUT_SPRINTS/$n.md"; done
      for n in {3..6}; do printf '+++\nneeds = ["2"]\n+++\nWait.\n' > "$GANTRY_OUTPUT_SPRINTS/$n.md"; done ;;
    execute) sleep 2; echo done > "task-$$.txt" ;;
    review) echo complete > "$GANTRY_OUTPUT_REVIEW_VERDICT" ;;
    milestone_review) echo complete > "$GANTRY_OUTPUT_MILESTONE_VERDICT" ;;
  esac`;
  const withJobs = (jobs) => () => {
    const args = ['plan.md', '--gate', 'true', '--param', 'jobs', jobs, ...run(waitingAgent)];
    return msOf(once(new Project({ 'plan.md': 'Six things.\n' }), (project) => timedGantry(project, args)));
  };
  const [one, four] = await sideBySide(1, [withJobs('1'), withJobs('4')]);
  print(
    'Six 2 s tasks of `build`, four of them independent, `jobs = 4` beside 1',
    times(four, one),
    `${seconds(four)} and ${seconds(one)}`,
  );
});

test('requests', async () => {
  const sprints = 'for n in {1..100}; do brief sprints $n.md "Write $n"; done';
  const behaviours = Object.entries(willing({ 'prompt:write-sprints': sprints })).map(([key, text]) => [
    key,
    `sleep 0.3; ${text}`,
  ]);
  const project = new Project({ 'plan.md': 'Build it.\n' }).agent(Object.fromEntries(behaviours));
  const hub = await Hub.serve(project);
  // Real sessions outlast the spacing of pushes and reports, so the spacing is shrunk with the sessions.
  const inputs = { plan: 'plan.md', gate: 'true', decorate: 'false', 'max-sessions': '999' };
  const { outputs } = await hub.job(inputs, { env: { GANTRY_PUSH_INTERVAL: '0.05s' } });
  print(
    'API requests in a 100-task `build`',
    `${(hub.requests.length / 100).toFixed(2)} a task`,
    `${outputs.status}, with ${hub.checks.length} checks`,
  );
});
