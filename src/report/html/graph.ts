import type { RunView } from '../../ledger/run-view.js';
import { type Edge, edgesOf, postOrder, targetsOf } from '../../pattern/graph.js';
import type { Program, Step } from '../../pattern/program.js';
import { type Content, type Markup, markup } from './markup.js';
import { anchorOf, toneOf } from './step-facts.js';

/** Deeper patterns are only named, since each level takes some of the page's width. */
const DEEPEST = 24;

/** The pattern as boxes within boxes. A step that ran is filled in, and a pattern of which none ran is folded. */
export function graph({ header, patterns }: Program, view: RunView): Markup {
  const attempts = new Map<string, number[]>();
  for (const [index, { step }] of view.steps.entries())
    if (!attempts.get(step)?.push(index)) attempts.set(step, [index]);
  const drawn = new Set<string>();

  const ranAnyOf = (name: string): boolean =>
    patterns[name]!.steps.some((step) => step.name !== undefined && attempts.has(step.name));

  function box(name: string, lead: string, above: readonly string[]): Content {
    const { steps } = patterns[name]!;
    if (steps.length === 0) return undefined;
    if (above.includes(name) || drawn.has(name) || above.length > DEEPEST) {
      const how = above.includes(name) ? '↻ back to' : '→';
      return markup`<p class="jump">${lead} ${how} <a href="#pattern-${name}">${name}</a></p>`;
    }
    // What is drawn elsewhere says nothing of whether this way to it was taken.
    const isTaken = postOrder([name], (each) => targetsOf(patterns[each]), new Set(drawn)).some(ranAnyOf);
    drawn.add(name);
    return markup`<details class="pattern" id="pattern-${name}" ${isTaken && 'open'}>
      <summary>${lead} <b>${name}</b></summary>
      <div class="flow">${steps.map((step) => node(step, [...above, name]))}</div>
    </details>`;
  }

  function node(step: Step, above: readonly string[]): Content {
    const boxes = edgesOf(step).map((edge) => box(edge.target, leadOf(step, edge), above));
    if (step.type === 'stop') return markup`<span class="node">stop</span>`;
    if (step.type !== 'agent' && boxes.length > 0) return boxes;

    const ran = attempts.get(step.name ?? '') ?? [];
    const last = ran.at(-1);
    const label = markup`<small>${step.type}</small> ${step.name} ${ran.length > 1 && markup`<b>×${ran.length}</b>`}`;
    if (last === undefined) return [markup`<span class="node">${label}</span>`, boxes];
    return [markup`<a class="node ${toneOf(view.steps[last]!)}" href="#${anchorOf(last)}">${label}</a>`, boxes];
  }

  return markup`${box(header.entry, '', [])}${header.onStop && box(header.onStop, 'on a stop:', [])}`;
}

function leadOf(step: Step, { kind, keys }: Edge): string {
  if (keys[0] === 'else') return 'otherwise:';
  if (step.type === 'if-output') return `if ${step.output} is ${String(keys[1])}:`;
  if (step.type === 'if-outcome') return `if ${step.step} ${step.outcome}:`;
  if (step.type === 'parallel') return 'in parallel:';
  return kind === 'iteration' ? 'for each task:' : kind === 'handler' ? 'if the plan changes:' : '';
}
