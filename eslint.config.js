import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import tseslint from 'typescript-eslint';
import { noImportCycles } from './scripts/no-import-cycles.js';

const pure = ['report', 'prompt', 'engine', 'ledger', 'options', 'pattern', 'text'];
const layers = [
  ['cli', 'action'],
  ['github'],
  ['report'],
  ['run'],
  ['agent', 'catalog'],
  ['git'],
  ['process'],
  ...pure.slice(1).map((folder) => [folder]),
];

/** A folder imports from its own layer and those below it, and the pure folders touch nothing outside the process. */
const importDirection = layers.map((folders, depth) => {
  // A report is pure, so it may not import the folders that stand between it and the other pure ones either.
  const isPure = pure.includes(folders[0]);
  const above = layers.flatMap((layer, index) => (index < depth || (isPure && !pure.includes(layer[0])) ? layer : []));
  const patterns = above.map((folder) => ({
    regex: `^(\\.\\./)+${folder}/`,
    message: 'Imports point one way: see docs/architecture.md.',
  }));
  if (isPure) {
    patterns.push({ regex: '^(node:(?!path$|util$)|execa$|@actions/|@octokit/)', message: 'This folder is pure.' });
  }
  return {
    files: folders.map((folder) => `src/${folder}/**`),
    rules: { 'no-restricted-imports': ['error', { patterns }] },
  };
});

export default defineConfig(
  { ignores: ['dist', '.e2e', 'coverage'] },
  js.configs.recommended,
  tseslint.configs.recommended,
  { languageOptions: { globals: globals.node } },
  {
    files: ['src/**/*.ts'],
    extends: [tseslint.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    plugins: { gantry: { rules: { 'no-import-cycles': noImportCycles } } },
    rules: {
      'gantry/no-import-cycles': 'error',
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/switch-exhaustiveness-check': ['error', { considerDefaultExhaustiveForUnions: true }],
    },
  },
  { rules: { '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true }] } },
  {
    files: ['src/**/*.ts'],
    ignores: ['src/git/**'],
    rules: {
      'no-restricted-syntax': [
        'error',
        {
          selector:
            'CallExpression:matches([callee.name=runGit], [callee.property.name=/^(git|attempt|inCheckout|exchange)$/])',
          message: "Git's arguments live in src/git/. Add a named function there.",
        },
      ],
    },
  },
  importDirection,
);
