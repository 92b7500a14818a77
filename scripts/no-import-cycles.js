// An ESLint rule. Unlike the published ones it also follows `import type`, which ties two files together just as well.
import { readFileSync } from 'node:fs';
import { dirname, relative, resolve } from 'node:path';
import ts from 'typescript';

const known = new Map();

function sourceOf(importer, specifier) {
  return resolve(dirname(importer), specifier.replace(/\.js$/, '.ts'));
}

function importsOf(file) {
  if (!known.has(file)) {
    const specifiers = ts.preProcessFile(readFileSync(file, 'utf8')).importedFiles.map(({ fileName }) => fileName);
    known.set(
      file,
      specifiers.flatMap((each) => (each.startsWith('.') ? sourceOf(file, each) : [])),
    );
  }
  return known.get(file);
}

/** The shortest chain of imports from one file to another. A map's iterator also visits what is added on the way. */
function chain(from, to) {
  const chains = new Map([[from, [from]]]);
  for (const [file, sofar] of chains) {
    for (const next of importsOf(file)) if (!chains.has(next)) chains.set(next, [...sofar, next]);
  }
  return chains.get(to);
}

export const noImportCycles = {
  create: (context) => ({
    'ImportDeclaration, ExportNamedDeclaration[source], ExportAllDeclaration'(node) {
      const { value } = node.source;
      const cycle = value.startsWith('.') && chain(sourceOf(context.filename, value), context.filename);
      if (!cycle) return;
      const files = cycle.map((file) => relative(context.cwd, file));
      context.report({ node, message: `This import leads back here: ${files.join(' → ')}` });
    },
  }),
};
