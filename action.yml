# The Marketplace refuses a name that an account has.
name: Gantry Coding Agents
description: Turns a plan, a labelled issue or a nightly goal into a pull request that coding agents built and your tests judged.
branding:
  icon: layers
  color: orange

# An input that `.gantry/config.toml` can also set has no `default:` here, which would always win over the file.
# Its description comes from src/options/table.ts, by `npm run docs:options`.
inputs:
  # What to run
  plan:
    description: Path of the plan to build.
  prompt:
    description: What to do, in plain words, in place of a plan file. It runs `task`, unless `pattern` names another.
  until:
    description: Path of a goal to work towards until its check is green.
  map:
    description: Path of a source of independent tasks, each built and gated on its own.
  pattern:
    description: A pattern's name or file. By default a plan runs `build` and a labelled issue runs `task`.
  params:
    description: The pattern's parameters, one `name=value` a line.
  run:
    description: Id of a run to continue, a stopped one too. It overrides the other inputs in this group.
  restart:
    description: '`true` begins a new generation of the run, on a new branch.'
    default: 'false'
  selftest:
    description: '`true` runs the self-test, with a scripted agent and no key. `gantry init selftest` writes its workflow.'
    default: 'false'
  label:
    description: The label that starts a run from an issue. `LABEL:PATTERN` picks the pattern.
    default: gantry
  base:
    description: The branch to start from and to open the pull request against. By default, the one that the workflow runs on.

  # The project
  gate:
    description: The command that judges the work, such as `npm test`. Without it an agent writes one.
  goal-check:
    description: The command that exits 0 when the goal of `until` holds. Without it an agent writes one.
  gate-retries:
    description: How often a red gate runs again. One that then passes is reported as flaky. By default `0`.
  setup:
    description: The command that prepares a worktree, such as `npm ci`.
  protect:
    description: Files that no step may change, as `.gitignore` would name them. A plain path starts at the root. One a line.
  gates:
    description: '`inline` runs gates inside this step. `steps` hands each to a `gantry gate` step of the workflow.'
    default: inline
  submodules:
    description: '`true` checks submodules out, and `recursive` theirs too.'
    default: 'false'
  lfs:
    description: '`true` downloads Git LFS files.'
    default: 'false'
  proof:
    description: 'Whether the finished work is proved: on a fresh clone, against the old tests, and against the old code. By default `true`.'
  test-files:
    description: Files that are tests, beside those that the proof takes for tests by their names. `!glob` says that files are not. One a line.
  gate-containers:
    description: Whether gates and services in the sandbox may reach Docker or Podman. Agents never may. By default `false`.
  gate-env:
    description: Variables with model credentials that gates, commands and `setup` get too, such as `AWS_SECRET_ACCESS_KEY`. One a line.
  sign-off:
    description: Whether each commit gets a `Signed-off-by` line in its author's name, for a repository that checks the DCO. By default `false`.

  # The agent
  agent:
    description: '`claude`, `codex` or `opencode`. By default, the first that is installed or, in the Action, has a key.'
  agent-version:
    description: The version of the agent's CLI to install when the runner has none. By default, the one that Gantry is tested with.
  model:
    description: The model, as the agent's CLI names it.
  agent-command:
    description: Any other agent, as `bash` text. It reads the prompt on standard input.
  decorate:
    description: 'Whether a cheap model writes commit messages, titles and summaries. By default `true`.'
  sandbox:
    description: '`auto` confines agents and gates where bubblewrap works, `required` refuses to run elsewhere, and `off` never does. By default `auto`.'
  anthropic-api-key:
    description: A key for `claude` or `opencode`. Only agents see it.
  claude-code-oauth-token:
    description: A Claude subscription's token, in place of a key.
  openai-api-key:
    description: A key for `codex` or `opencode`. Only agents see it.
  relay:
    description: Whether agent CLIs reach the model through a relay that keeps the API key from them. By default, only on a runner.
  allow-hosts:
    description: The only hosts that agents and gates may reach besides the model, such as `*.example.com`. It needs the sandbox. One a line.

  # Limits
  max-sessions:
    description: The run pauses after this many agent sessions. By default `200`.
  max-cost-usd:
    description: The run pauses once it has cost this many dollars. By default `50`.
  session-timeout:
    description: A session that takes longer has failed. By default `60m`.
  gate-timeout:
    description: A gate that takes longer is red. By default `30m`.
  job-timeout:
    description: How long Gantry works before it hands the run to a new job. Keep it under the job's `timeout-minutes`, less the earlier steps.
    default: 330m
  max-jobs:
    description: The run pauses after this many jobs.
    default: '10'
  silence-timeout:
    description: A session of an agent CLI that shows no sign of life for this long is ended. By default `20m`.
  max-monthly-cost-usd:
    description: A run pauses once all of the repository's runs have cost this many dollars in the calendar month.

  # Reviews and CI
  reviewers:
    description: Who is asked to review once the pull request is green, as logins or `org/team`, separated by commas or lines.
  pr-labels:
    description: The labels that the pull request gets when it opens, separated by commas or lines.
  trusted-bots:
    description: Review bots whose comments agents get to read, such as `coderabbitai[bot]`. One a line, or with commas. They start nothing.
  max-ci-repairs:
    description: How often in a row red CI is repaired before a person is asked.
    default: '2'
  ci-workflow:
    description: A workflow file, such as `ci.yml`, that is dispatched on the finished branch and must be green. It runs agents' code with that workflow's secrets.

  # GitHub
  github-token:
    description: The token that pushes and reports. No agent or gate gets it.
    default: ${{ github.token }}
  app-id:
    description: A GitHub App to act as. Its tokens are renewed during the run, and its pull requests start your CI.
  app-private-key:
    description: That App's private key.
  ssh-signing-key:
    description: A private SSH key, with no passphrase, that signs the run's commits.

  # More than one machine
  matrix:
    description: '`start` in the job before a matrix of workers, and `join` in the job after it. Without it, parallel branches share one runner.'
  matrix-branch:
    description: In a worker, the one of `branches` to run.

outputs:
  status:
    description: '`complete`, `stopped`, `paused` or `skipped`.'
  run:
    description: The run's id.
  branch:
    description: The run's branch.
  head:
    description: The run's last commit.
  pr-number:
    description: The pull request's number, once there is one.
  pr-url:
    description: The pull request's address.
  cost-usd:
    description: What the whole run has cost, where the agent reports it.
  artifacts-dir:
    description: A folder to upload, with the ledger, each step's prompt and log, and a git bundle of any work that could not be pushed.
  branches:
    description: 'With `matrix: start`, a JSON array of the branches for the workers to run.'

runs:
  using: node24
  main: dist/action/index.js
