import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Catalog } from '../../catalog/catalog.js';
import type { ClaimedFlag } from '../../catalog/registry.js';
import { planSourceOf } from '../../pattern/graph.js';
import type { Parameter, Program } from '../../pattern/program.js';
import { Refusal } from '../../pattern/refusal.js';
import { suggest } from '../../pattern/spelling.js';
import { planName } from '../store/identity.js';
import { bindParameters } from './parameters.js';

/** What to run, in the same terms whether a command line or a workflow asks. */
export interface RunRequest {
  readonly cwd: string;
  /** `plan` is the name of the plan whose own patterns and prompts come first. */
  readonly openCatalog: (plan?: string) => Catalog;
  /** Without one, the pattern that claims the flags, or else the default one. */
  readonly pattern?: string;
  /** For the pattern's declared plan source, wherever that stands among its parameters. */
  readonly plan?: string;
  /** Flags that a pattern's header may claim, such as `--until`. One with no value is undefined. */
  readonly flags?: ReadonlyMap<string, string | undefined>;
  /** The front end's own flags, which a mistyped one may have meant. */
  readonly otherFlags?: readonly string[];
  /** For the parameters that nothing else has set, in order. */
  readonly positionals?: readonly string[];
  readonly parameters?: Readonly<Record<string, string>>;
  /** Asks a person for a parameter that has no value. */
  readonly ask?: (parameter: Parameter) => Promise<string | undefined>;
}

export interface ResolvedRequest {
  readonly catalog: Catalog;
  readonly selector: string;
  readonly parameters: Record<string, string>;
}

type GivenFlag = ClaimedFlag & { readonly value: string };

/** Chooses the pattern, and gives each value to its parameter. */
export async function resolveRequest(request: RunRequest): Promise<ResolvedRequest> {
  const { cwd, pattern, plan, positionals = [], parameters: named = {} } = request;
  const catalogOf = (source: string | undefined): Catalog =>
    request.openCatalog(source && planName(resolve(cwd, source)));

  // The plan names the project tier, yet only a pattern, which may be in that tier, says which word is the plan.
  const words = [...positionals, ...(request.flags?.values() ?? []), ...Object.values(named)];
  const likely = catalogOf(plan ?? words.find((word) => word && existsSync(resolve(cwd, word))));

  const flags = matchClaims(request, likely.flags());
  const selector = choosePattern(pattern, flags) ?? likely.defaultPattern();
  const program = likely.load(selector, cwd);
  const source = planSourceOf(program);
  insistOnRunnable(program);
  if (!source && pattern === undefined && flags.length === 0) {
    throw new Refusal(`The default pattern, ${program.name}, takes no plan. Name another pattern.`);
  }

  const given = [
    ...flags.map(({ flag, parameter, value }) => [parameter ?? source?.name ?? flag, value] as const),
    ...(source && plan !== undefined ? [[source.name, plan] as const] : []),
    ...Object.entries(named),
  ];
  // A pattern that declares no plan source takes the plan as its first parameter.
  const inOrder = source || plan === undefined ? positionals : [plan, ...positionals];
  const parameters = await bindParameters(program, given, inOrder, request.ask);

  const catalog = catalogOf(source ? (parameters[source.name] ?? source.default) : `${program.name}.toml`);
  return { catalog, selector, parameters };
}

function matchClaims(
  { flags = new Map<string, string>(), otherFlags = [] }: RunRequest,
  claims: readonly ClaimedFlag[],
): GivenFlag[] {
  return [...flags].map(([flag, value]) => {
    const claim = claims.find((candidate) => `--${candidate.flag}` === flag);
    if (!claim) {
      const known = [...otherFlags, ...claims.map((candidate) => `--${candidate.flag}`)];
      const guess = flag.length > 2 ? suggest(flag, known) : '';
      throw new Refusal(`There is no option ${flag}.${guess} To see them all, run: gantry --help`);
    }
    if (claim.conflict) throw new Refusal(claim.conflict);
    if (!value) throw new Refusal(`${flag} needs a value. ${claim.description}`);
    return { ...claim, value };
  });
}

function choosePattern(named: string | undefined, flags: readonly GivenFlag[]): string | undefined {
  const choices = [
    ...(named === undefined ? [] : [{ flag: 'pattern', pattern: named }]),
    ...flags.map(({ flag, pattern }) => ({ flag, pattern })),
  ];
  const [first] = choices;
  const rival = choices.find(({ pattern }) => pattern !== first?.pattern);
  if (first && rival) throw new Refusal(`--${first.flag} and --${rival.flag} choose different patterns. Keep one.`);
  return first?.pattern;
}

function insistOnRunnable({ name, header }: Program): void {
  if (header.runnable) return;
  const advice = header.notFor ? `Not for: ${header.notFor}` : 'To find one that can: gantry pattern list';
  throw new Refusal(`The pattern ${name} works only inside another pattern.\n${advice}`);
}
