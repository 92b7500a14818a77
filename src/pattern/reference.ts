import type { Template } from './program.js';

/** `{{name}}` or `{{name.field}}`. With a `?` at its end, it is blank where it has no value. */
export interface Reference {
  readonly name: string;
  readonly field?: string;
  readonly isOptional?: boolean;
}

const REFERENCE = /\{\{\s*([a-z][a-z0-9_]*)(?:\.([\w-]+))?(\?)?\s*\}\}/g;
const WHOLE_REFERENCE = new RegExp(`^\\s*${REFERENCE.source}\\s*$`);

export function referencesIn(template: Template): Reference[] {
  return [...template.matchAll(REFERENCE)].map(([, name, field, mark]) => referenceOf(name!, field, mark));
}

/** The reference that makes up all of the template, if one does. */
export function wholeReference(template: Template): Reference | undefined {
  return WHOLE_REFERENCE.test(template) ? referencesIn(template)[0] : undefined;
}

/** One pass, so a value that itself holds `{{x}}` stays as it is. */
export function substitute(template: Template, valueOf: (reference: Reference) => string): string {
  return template.replace(REFERENCE, (_, name: string, field?: string, mark?: string) =>
    valueOf(referenceOf(name, field, mark)),
  );
}

function referenceOf(name: string, field: string | undefined, mark: string | undefined): Reference {
  return mark ? { name, field, isOptional: true } : { name, field };
}
