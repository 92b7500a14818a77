import { bound } from './bound.js';
import type { Material } from './material.js';
import { fenced, joinBlocks } from './template.js';

/** Shows material in one prompt: bounded, fenced, and each piece only once. */
export class Exhibits {
  readonly #shown: Material[] = [];

  has({ path, text }: Material): boolean {
    return this.#shown.some((shown) => shown.text === text && shown.path === path);
  }

  show(material: Material | undefined, maxChars: number): string {
    if (material === undefined) return '';

    const { path, text, length } = material;
    const name = path === undefined ? undefined : `\`${path}\``;
    if (text.trim() === '') return name === undefined ? '' : `${name} is empty.`;

    // A copy under another name, as the plan is when it runs as a task, is not worth showing again either.
    const repeated = this.#shown.some((shown) => shown.text === text);
    this.#shown.push(material);
    if (repeated) return `The text of ${name ?? 'this'} is shown above.`;

    return joinBlocks([name === undefined ? '' : `${name}:`, fenced(bound(text, maxChars, path, length))]);
  }

  /** For text that is bounded and fenced already. */
  once(text: string): string {
    if (this.has({ text })) return 'That is shown above.';
    this.#shown.push({ text });
    return text;
  }

  /** The pieces share `maxChars`, so many inputs make no larger a prompt than one. */
  showAll(materials: readonly Material[], maxChars: number): string {
    const whole = materials.reduce((sum, { text }) => sum + text.length, 0);
    const each = whole <= maxChars ? maxChars : Math.floor(maxChars / materials.length);
    return joinBlocks(materials.map((material) => this.show(material, each)));
  }
}
