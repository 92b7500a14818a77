import type { Output } from '../../pattern/program.js';
import { Refusal } from '../../pattern/refusal.js';
import { clampLine } from '../../prompt/bound.js';

/** By output: says what is wrong with a file's text, if anything is. */
export type SchemaChecks = ReadonlyMap<string, (text: string) => string | undefined>;

const COMPLAINT_CHARS = 1500;

/** Refuses a schema that is not one. The validator is slow to load, and most runs have no use for it. */
export async function schemaChecks(outputs: readonly Pick<Output, 'name' | 'schema'>[]): Promise<SchemaChecks> {
  const checks = new Map<string, (text: string) => string | undefined>();
  for (const { name, schema } of outputs) {
    if (!schema) continue;
    // In a split bundle, a CommonJS package has only a default export.
    const { default: Ajv2020 } = await import('ajv/dist/2020.js');
    const ajv = new Ajv2020({ allErrors: true, strictTypes: false, strictTuples: false, validateFormats: false });
    let validate;
    try {
      // The drafts agree on all the usual keywords, so a schema is not held to the one that it names.
      validate = ajv.compile({ ...schema, $schema: undefined });
    } catch (error) {
      throw new Refusal(
        `The schema of the output ${name} is not a valid JSON Schema: ${(error as Error).message}. Fix it in the pattern.`,
      );
    }

    checks.set(name, (text) => {
      try {
        if (validate(JSON.parse(text))) return undefined;
        return `does not fit its schema: ${clampLine(ajv.errorsText(validate.errors, { dataVar: name }), COMPLAINT_CHARS)}`;
      } catch (error) {
        return `is not JSON: ${clampLine((error as Error).message, COMPLAINT_CHARS)}`;
      }
    });
  }
  return checks;
}
