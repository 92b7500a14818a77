import { outputsOf, reachablePatterns } from '../graph.js';
import type { LoadedProgram } from '../load.js';
import type { FindingKind, Program, Step } from '../program.js';
import type { Position } from '../toml/problems.js';
import { explore, type Link, type Node, pathThrough } from './explore.js';
import { unbrakedRounds } from './loops.js';
import { cursorOf } from './moment.js';

export interface Finding extends Position {
  readonly kind: FindingKind;
  /** The step, pattern or output that it is about, as `[[header.accept]]` names it. */
  readonly at: string;
  readonly message: string;
  readonly fix: string;
  /** What happens on a path that shows it. */
  readonly path: readonly string[];
}

export interface CheckReport {
  readonly findings: readonly Finding[];
  readonly accepted: readonly (Finding & { readonly reason: string })[];
  /** With one task in each list. Absent when no path completes. */
  readonly fewestSessions?: number;
}

interface Sighting extends Pick<Finding, 'kind' | 'at' | 'path'> {
  readonly pattern: string;
  readonly index?: number;
}

const WORDING: Readonly<Record<FindingKind, (at: string) => Pick<Finding, 'message' | 'fix'>>> = {
  'ungated-work': (at) => ({
    message: `The work of "${at}" can reach completion with no green gate after it.`,
    fix: 'Put a gate after it, or set read_only = true if it should change nothing.',
  }),
  'unbraked-loop': (at) => ({
    message: `The loop through "${at}" has no brake: no gate, command or approval can leave it.`,
    fix: 'Count the rounds in a command, and route to a stop at a ceiling.',
  }),
  'absent-verdict': (at) => ({
    message: `The run can complete although "${at}" was never written, so silence counts as approval.`,
    fix: 'Route its absence to a stop with "else", or set required = true on it.',
  }),
  'unreachable-pattern': (at) => ({
    message: `Nothing leads to the pattern "${at}".`,
    fix: 'Route to it, or remove it.',
  }),
  'absent-output': (at) => ({
    message: `"${at}" may be absent here, which would fail this step.`,
    fix: 'Set required = true on it, and use it only on paths where its step has succeeded.',
  }),
};

/** Follows every path through a program, and reports each kind of trouble once for each place, by its cheapest path. */
export function checkProgram({ program, label, positionOf }: LoadedProgram): CheckReport {
  const nodes = explore(program);
  const links = nodes.flatMap((node) => node.links);

  const sightings = [
    ...links.flatMap((link) => sightingsOn(program, link)),
    ...unbrakedRounds(program, nodes).map((round) => loopSighting(nodes, round)),
    ...unreachable(program).filter(({ pattern }) => positionOf(pattern).file === label),
  ];
  const findings = sightings.map(({ pattern, index, ...sighting }): Finding => {
    return { ...sighting, ...WORDING[sighting.kind](sighting.at), ...positionOf(pattern, index) };
  });
  const distinct = [...new Map(findings.toReversed().map((one) => [`${one.kind} ${one.at}`, one])).values()].reverse();

  const reasonFor = ({ kind, at }: Finding): string | undefined =>
    program.header.accepted.find((acceptance) => acceptance.finding === kind && acceptance.at === at)?.reason;
  return {
    findings: distinct.filter((finding) => reasonFor(finding) === undefined),
    accepted: distinct.flatMap((finding) => {
      const reason = reasonFor(finding);
      return reason === undefined ? [] : { ...finding, reason };
    }),
    fewestSessions: links.find(({ completes }) => completes)?.from.sessions,
  };
}

function sightingsOn(program: Program, link: Link): Sighting[] {
  if (link.lacks !== undefined) {
    return [{ kind: 'absent-output', at: link.lacks, path: pathThrough(link), ...cursorOf(link.from.moment) }];
  }

  const [kind, at = ''] = link.completes?.watch?.split(' ') ?? [];
  if (kind !== 'ungated-work' && kind !== 'absent-verdict') return [];

  const isSource = (step: Step): boolean =>
    kind === 'ungated-work' ? step.name === at : outputsOf(step).some(({ name }) => name === at);
  const { name: pattern, steps } = Object.values(program.patterns).find(({ steps }) => steps.some(isSource))!;
  return [{ kind, at, path: [...pathThrough(link), 'complete'], pattern, index: steps.findIndex(isSource) }];
}

/** A loop is named for the pattern by which a run first gets onto it. */
function loopSighting(nodes: readonly Node[], round: readonly Link[]): Sighting {
  const depth = Math.min(...round.map(({ from }) => from.moment.frames.length));
  const outermost = round.filter(({ from }) => from.moment.frames.length === depth);
  const patterns = new Set(outermost.map(({ from }) => cursorOf(from.moment).pattern));
  const at = nodes.map(({ moment }) => cursorOf(moment).pattern).find((pattern) => patterns.has(pattern))!;

  const start = round.findIndex(
    ({ from }) => cursorOf(from.moment).pattern === at && cursorOf(from.moment).index === 0,
  );
  const labels = [...round.slice(start), ...round.slice(0, start)].flatMap(({ label }) => label ?? []);
  return { kind: 'unbraked-loop', at, path: [...labels, 'again'], pattern: at };
}

function unreachable(program: Program): Sighting[] {
  const reached = new Set(['nothing', ...reachablePatterns(program).map(({ name }) => name)]);
  const lost = Object.keys(program.patterns).filter((name) => !reached.has(name));
  return lost.map((pattern) => ({ kind: 'unreachable-pattern', at: pattern, path: [], pattern }));
}
