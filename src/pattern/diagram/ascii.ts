import wrapAnsi from 'wrap-ansi';
import { type Arm, armsOf, isIf, subjectOf } from '../arms.js';
import { edgesOf, reachablePatterns } from '../graph.js';
import type { Pattern, Program, Step } from '../program.js';
import { clip, detailsOf } from './details.js';

const WIDTH = 80;

/** An arm that lies deeper than this gets a section of its own, to leave room for text. */
const DEEPEST_INDENT = 20;

/** A program as trees of plain ASCII. An arm with one use is drawn in place; any other pattern has its own tree. */
export function asciiDiagram(program: Program): string {
  const { name, header } = program;
  const drawing = new Drawing(program);
  const blocks = [wrap(`${name}: ${clip(header.description, 600)}`.replace(/: $/, ''), '', '  ')];

  blocks.push(...drawing.sectionsFrom(header.entry));
  if (header.onStop !== undefined) {
    blocks.push(wrap(`Before a failure or integrity stop, ${header.onStop} runs.`, '', '  '));
    blocks.push(...drawing.sectionsFrom(header.onStop));
  }
  return blocks.map((lines) => lines.join('\n')).join('\n\n');
}

class Drawing {
  readonly #mentioned = new Set<string>();
  readonly #drawn = new Set<string>();
  readonly #uses = new Map<string, number>();

  constructor(private readonly program: Program) {
    const { entry, onStop = entry } = program.header;
    const edges = reachablePatterns(program).flatMap(({ steps }) => steps.flatMap(edgesOf));
    for (const target of [entry, onStop, ...edges.map(({ target }) => target)]) {
      this.#uses.set(target, (this.#uses.get(target) ?? 0) + 1);
    }
  }

  /** The pattern's section and all that it mentions, each drawn once. */
  sectionsFrom(root: string): string[][] {
    const sections: string[][] = [];
    for (const name of this.#mentioned.add(root)) {
      if (!this.#drawn.has(name)) sections.push(this.#section(this.program.patterns[name]!));
      this.#drawn.add(name);
    }
    return sections;
  }

  #section({ name, parameters, steps }: Pattern): string[] {
    const declared = parameters.map((one) => (one.default ? `${one.name}=${clip(one.default, 16)}` : one.name));
    const title = declared.length > 0 ? `${name}(${declared.join(', ')})` : name;
    return [...wrap(title, '', '|    '), ...this.#steps(steps, '')];
  }

  #steps(steps: readonly Step[], indent: string): string[] {
    return branches(steps, indent, (step, first, rest) => {
      if (isIf(step)) {
        const arms = armsOf(this.program, step).filter(({ isImplicit }) => !isImplicit);
        return [
          ...wrap(`if ${subjectOf(step)}`, first, `${rest}|    `),
          ...branches(arms, rest, (...at) => this.#arm(...at)),
        ];
      }
      for (const { target } of edgesOf(step)) this.#mention(target);
      const details = detailsOf(step).join('; ');
      const title = [step.type, step.name ?? []].flat().join(' ');
      return wrap(details === '' ? title : `${title}: ${details}`, first, `${rest}  `);
    });
  }

  #arm({ label, target }: Arm, first: string, rest: string): string[] {
    const { steps } = this.program.patterns[target]!;
    const line = (text: string): string[] => wrap(`${clip(label, 30)} -> ${text}`, first, `${rest}  `);

    if (steps.length === 0) return line('continue');
    if (steps[0]!.type === 'stop') return line(`STOP (${target})`);
    if (this.#uses.get(target) === 1 && rest.length <= DEEPEST_INDENT)
      return [...line(target), ...this.#steps(steps, rest)];
    this.#mention(target);
    return line(`see ${target}`);
  }

  #mention(name: string): void {
    if (this.program.patterns[name]!.steps.length > 0) this.#mentioned.add(name);
  }
}

/** Draws each item with the prefix of its first line and that of the lines under it. */
function branches<T>(
  items: readonly T[],
  indent: string,
  draw: (item: T, first: string, rest: string) => string[],
): string[] {
  return items.flatMap((item, index) =>
    index < items.length - 1 ? draw(item, `${indent}|- `, `${indent}|  `) : draw(item, `${indent}\`- `, `${indent}   `),
  );
}

function wrap(text: string, first: string, rest: string): string[] {
  const lines = wrapAnsi(text, WIDTH - Math.max(first.length, rest.length), { hard: true }).split('\n');
  return lines.map((line, index) => (index === 0 ? first : rest) + line);
}
