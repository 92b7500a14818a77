import { type Choices, keyFor } from './choices.js';
import { expression, type Lines, scalar } from './yaml.js';

/** A whole job's steps. `inputs` say what to run, and `part` tells its artifact from those of other jobs. */
export function jobSteps(choices: Choices, inputs: Lines, part = 'gantry'): Lines {
  const allInputs = [...inputs, ...projectInputs(choices)];
  return [
    ...preparation(choices),
    ...(choices.gates === 'steps' ? gatesAsSteps(choices, allInputs) : oneStep(choices, allInputs)),
    ...upload(choices, part),
  ];
}

function projectInputs({ setup, gate, gates, agent }: Choices): Lines {
  const { input, secret } = keyFor(agent);
  return [
    setup && `setup: ${scalar(setup)}`,
    gate && `gate: ${scalar(gate)}`,
    gates === 'steps' && 'gates: steps',
    agent === 'opencode' && 'agent: opencode',
    `${input}: ${expression(`secrets.${secret}`)}`,
  ];
}

function preparation({ enterpriseServer, node, tool }: Choices): Lines {
  // Ubuntu 24.04 lets no program create user namespaces unless AppArmor has a profile for it.
  const sandbox = [
    '- name: Set up the sandbox',
    [
      'run: |',
      [
        'sudo apt-get update -qq && sudo apt-get install -qq bubblewrap',
        'sudo sysctl -ew kernel.apparmor_restrict_unprivileged_userns=0',
      ],
    ],
  ];
  return [
    // A self-hosted runner outlives the job, so what is installed and allowed there is its owner's choice.
    ...(enterpriseServer ? [] : sandbox),
    ...(node ? ['- uses: actions/setup-node@v6', ['with:', [`node-version: ${scalar(node)}`]]] : []),
    tool && `- run: ${scalar(tool)}`,
  ];
}

function oneStep({ action }: Choices, inputs: Lines): Lines {
  return ['- id: gantry', [`uses: ${action}`, 'with:', inputs]];
}

function gatesAsSteps({ action, pairs, enterpriseServer }: Choices, inputs: Lines): Lines {
  const agentName = `name: ${expression("env.GANTRY_AFTER_GATE || 'Gantry'")}`;
  const agent = [agentName, "if: env.GANTRY_NEXT != 'none'", `uses: ${action}`];
  const gate = [
    `name: ${expression("env.GANTRY_GATE || 'Gate'")}`,
    "if: env.GANTRY_NEXT == 'gate'",
    'run: gantry gate',
    'continue-on-error: true',
  ];
  const last = ['id: gantry', `if: ${expression('!cancelled()')}`, `uses: ${action}`];
  const lastEnv = ['env:', ["GANTRY_LAST: 'true'"]];
  const repeated = (count: number, pair: Lines): Lines => Array.from({ length: count }, () => pair).flat();

  // Enterprise Server has no anchors.
  const steps = enterpriseServer
    ? repeated(pairs, [...item([...agent, 'with:', inputs]), ...item(gate)])
    : [
        ...item(['&agent', ...agent, 'with: &inputs', inputs]),
        ...item(['&gate', ...gate]),
        ...repeated(pairs - 1, ['- *agent', '- *gate']),
      ];
  return [
    '# Agents work until a gate is due. When these pairs run out, a new job continues.',
    ...steps,
    ...item([...last, ...(enterpriseServer ? ['with:', inputs] : ['with: *inputs']), ...lastEnv]),
  ];
}

function upload({ enterpriseServer }: Choices, part: string): Lines {
  const directory = 'steps.gantry.outputs.artifacts-dir';
  return item([
    `if: always() && ${directory}`,
    `uses: actions/upload-artifact@${enterpriseServer ? 'v3.2.2' : 'v7'}`,
    'with:',
    // An artifact cannot be replaced, so a job that runs again needs another name.
    [`name: ${part}-${expression('github.run_attempt')}`, `path: ${expression(directory)}`],
  ]);
}

function item([first, ...rest]: Lines): Lines {
  return [`- ${String(first)}`, rest];
}
