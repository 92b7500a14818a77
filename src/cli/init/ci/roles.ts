/** What a line of a CI script is for, going by the programs and the words in it. */
export type Role =
  /** It sends something out of the job. */
  | 'publish'
  /** It only prints, uploads a report or tidies up. */
  | 'report'
  /** It changes the machine, which a sandboxed command cannot. */
  | 'runner'
  | 'install'
  | 'test'
  | 'lint'
  /** A build, a migration, or a script of the project's own. */
  | 'other';

const any = (...patterns: RegExp[]): RegExp => new RegExp(patterns.map(({ source }) => source).join('|'));

/** One of these at the start of a command, and not as an argument. */
const program = (names: string): RegExp =>
  new RegExp(String.raw`(^|[;&|] *)(\w+=\S* |npx |do |then |until |while )*(${names.replaceAll(' ', '|')})(\s|$)`);

const PLUMBING = /^(cp|mv|mkdir|ln|touch|chmod|rm|echo|printf|cat|sed|curl|wget|sleep|tar|unzip)\b/;

/** In order: the first that matches decides. */
const ROLES: readonly (readonly [Role, RegExp])[] = [
  ['runner', /\bGITHUB_(ENV|PATH|OUTPUT)\b|::set-output/],
  [
    'report',
    any(
      /^(echo|printf|ls|cat|pwd|printenv|uname|which|df|free|nproc|tree)\b(?!.*[>|<`;]|.*\$\()/,
      /^env$|^\S+ (--version|version|env|--info|freeze|list)$|^(node|npm|pnpm|yarn|ruby|php|mvn|python3?|rustc) -[vV]+$/,
      /^(echo|printf|cat)\b.*GITHUB_STEP_SUMMARY/,
      /^((npx|bash|uvx|uv run|poetry run) )?\S*(codecov|coveralls|sonar-scanner|chromatic)/,
      /^docker[ -]compose\b.* (down|logs|stop|ps)\b|^docker (logs|stop|ps|rm)\b/,
    ),
  ],
  [
    'runner',
    any(
      program('sudo apt apt-get apk brew rustup corepack sdkmanager systemctl service'),
      program('createdb createuser psql mysql mongosh pg_isready'),
      /\b(npm|pnpm|bun) (i|install|add)\b.* (-g|--global)\b|\bnpm (-g|--global) |\byarn global /,
      /\b(pipx|go|cargo|gem|uv tool|uv python|dotnet tool) install\b|\b(playwright|cypress) install/,
      /^docker[ -]compose\b.* up\b.* (-d|--detach|--wait)\b|^docker run\b.* (-d|--detach)\b|^docker (network|pull)\b/,
      /\bpip3? install( -\S+| pip)* ['"]?(poetry|pipenv|uv|pdm|hatch)([=<>~]\S*)?$/,
      /^git config --global|\b(curl|wget)\b.*\| *(sh|bash|python3?)\b/,
    ),
  ],
  [
    'install',
    any(
      /^(\w+=\S* )*((npm|pnpm|bun|yarn)( --?\S+( [^-\s]\S*)?)* (ci|clean-install|install|i|add)\b(?![:-])|yarn( --[\w-]+)*$)/,
      /\b(pip3?|poetry|pipenv|pdm|bundle|composer|conda|mamba|deno) (install|sync|update|config)\b|\buv (sync|venv)\b|-m venv\b/,
      /^(go (mod download|get)|cargo fetch|dotnet (tool )?restore|mix (deps\.get|local\.)|(dart|flutter) pub get)/,
      /^(make|just) (deps|dependencies|install|install-\S+|setup|bootstrap)$|^(\.\/)?(scripts?|bin)\/(install|setup|bootstrap)\b/,
    ),
  ],
  [
    'publish',
    any(
      /(^|[\s/:])(deploy|publish)(?![\w/])(?<!migrate[ :]deploy)(?!.*--dry-run)/,
      /\b(docker|git|helm) push\b|\bgit commit\b|\b(docker|npm) login\b|\btwine upload\b|\bgh (release|pr|issue|api)\b/,
      program('semantic-release goreleaser vercel netlify flyctl kubectl aws gcloud az scp ssh'),
      /\bterraform apply\b|\bhelm (upgrade|install)\b|\b(run|make|yarn|pnpm|npx) (semantic-)?release\b/,
    ),
  ],
  // A file's name is no check, whatever it says.
  ['other', PLUMBING],
  [
    'test',
    any(
      /(?<![\w=.])(tests?|specs?|e2e)(?![\w/])|\b(py|unit|vi|next|c)test\b|\b(jest|mocha|ava|tox|nox|rspec|phpunit|pest|bats)\b/,
      /\b(mvnw?\b.* (verify|package|install)|gradlew?\b.* (build|check)|(make|just) (check|ci))\b|\brake$/,
    ),
  ],
  [
    'lint',
    any(
      /lint|check|fmt|format|clippy|analy[sz]e|\b(types?|typing|tsc|vet|verify|validate|style)\b/,
      /\b(mypy|pyright|ruff|flake8|black|isort|prettier|biome|knip|rubocop|standardrb|phpstan|psalm|phpcs|credo|dialyzer|pre-commit|jshint)\b/,
    ),
  ],
];

export function roleOf(statement: string): Role {
  return ROLES.find(([, pattern]) => pattern.test(statement))?.[0] ?? 'other';
}

/** As a workflow step it would check the base, and the sandbox has no `sudo`. */
export function testsAsRoot(statement: string): boolean {
  return statement.startsWith('sudo ') && roleOf(statement.replace(/^sudo( -u \S+| -\S+)* /, '')) === 'test';
}

/** It only fetches, moves or waits. */
export function isPlumbing(statement: string): boolean {
  return PLUMBING.test(statement);
}

/** It needs the project's packages, as `npx playwright install` does. */
export function usesPackages(statement: string): boolean {
  return /\b(npx|bunx|playwright|cypress|(poetry|uv|pipenv|npm) run|(bundle|pnpm) exec)\b/.test(statement);
}

/** `pip install .` copies the code, so tests would see it as it was at the setup. */
export function copiesProject(statement: string): boolean {
  return /\bpip3? install\b.*(?<! -e| --editable) ["']?\.(\[.*\])?["']?( |$)/.test(statement);
}

export type ActionRole = 'checkout' | 'publish' | 'report' | 'toolchain' | 'unknown';

const ACTION_ROLES: readonly (readonly [ActionRole, RegExp])[] = [
  ['checkout', /^actions\/checkout$/],
  ['publish', /deploy|publish|release|pages|vercel|netlify|wrangler|credentials|\/(auth|login)|gcloud/],
  ['report', /artifact|codecov|coveralls|report|summary|comment|harden-runner|paths-filter|changed-files|cache\/save/],
  ['toolchain', /setup|toolchain|install|cache|mise-action|asdf-vm|flutter-action/],
];

export function roleOfAction(name: string): ActionRole {
  return ACTION_ROLES.find(([, pattern]) => pattern.test(name.toLowerCase()))?.[0] ?? 'unknown';
}
