import { type Edge, edgesOf } from '../../pattern/graph.js';
import type { Step } from '../../pattern/program.js';
import { type Content, type Markup, markup } from './markup.js';
import { pathOf, type ReportedRun } from './path.js';
import { anchorOf, toneOf } from './step-facts.js';

/** Deeper patterns are only named, since each level takes some of the page's width. */
const DEEPEST = 40;

/** The pattern as boxes within boxes. A step that ran is filled in, and a way that was not taken is folded. */
export function graph(run: ReportedRun): Markup {
  const { steps } = run.view;
  const { header, patterns } = run.programs.main;
  const path = pathOf(run);
  const drawn = new Set<string>();
  const attempts = new Map<string, number[]>();
  for (const [index, { step }] of steps.entries()) if (!attempts.get(step)?.push(index)) attempts.set(step, [index]);

  /** Each pattern is drawn once: where the run went into it, if it did. */
  function box(name: string, lead: string, isTaken: boolean, above: readonly string[]): Content {
    if (patterns[name]!.steps.length === 0) return undefined;
    const kind = isTaken ? 'taken' : 'untaken';
    if (drawn.has(name) || isTaken !== path.patterns.has(name) || above.length > DEEPEST) {
      const how = above.includes(name) ? '↻' : '→';
      return markup`<p class="${kind}">${lead} ${how} <a href="#pattern-${name}">${name}</a></p>`;
    }
    drawn.add(name);
    return markup`<details class="pattern" id="pattern-${name}" ${isTaken && 'open'}>
      <summary class="${kind}">${lead} <b>${name}</b></summary>
      <div class="flow">${patterns[name]!.steps.map((step) => node(step, isTaken, [...above, name]))}</div>
    </details>`;
  }

  function node(step: Step, isReached: boolean, above: readonly string[]): Content {
    if (step.type === 'stop') return markup`<span class="node">stop</span>`;
    const edges = edgesOf(step).filter((edge) => edge.kind !== 'handler' || path.took(step, edge));
    const boxes = edges.map((edge) => box(edge.target, leadOf(step, edge), isReached && path.took(step, edge), above));
    if (step.type !== 'agent' && boxes.length > 0) return boxes;

    const ran = attempts.get(step.name ?? '') ?? [];
    const last = ran.at(-1);
    const failures = ran.filter((index) => steps[index]!.status === 'failed').length;
    const count =
      ran.length > 1 && markup`<b>×${ran.length}</b> ${failures > 0 && markup`<em>${failures} failed</em>`}`;
    const label = markup`<small>${step.type}</small> ${step.name} ${count}`;
    if (last === undefined) return markup`<span class="node">${label}</span>`;
    return [markup`<a class="node ${toneOf(steps[last]!)}" href="#${anchorOf(last)}">${label}</a>`, boxes];
  }

  const { entry, onStop } = header;
  return markup`<div class="graph">
    ${box(entry, '', true, [])}${onStop && box(onStop, 'on a stop:', path.patterns.has(onStop), [])}
  </div>`;
}

function leadOf(step: Step, { kind, keys }: Edge): string {
  if (step.type === 'if-output')
    return `if ${step.output} is ${keys[0] === 'else' ? 'anything else' : String(keys[1]) || 'empty'}:`;
  if (step.type === 'if-outcome') return `${keys[0] === 'else' ? 'unless' : 'if'} ${step.step} ${step.outcome}:`;
  if (step.type === 'parallel') return 'in parallel:';
  return kind === 'iteration' ? 'for each task:' : kind === 'handler' ? 'it changed the plan:' : '';
}
