import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import typescript from 'typescript-eslint';

const LEAVES = ['inputs', 'dataset', 'statistics', 'ledger', 'scheduler', 'reports', 'agents', 'evaluators'];

/** What each folder of src may import besides itself and `model`. `entry` may import everything. */
const MAY_IMPORT = {
  ...Object.fromEntries([...LEAVES, 'model', 'demo', 'ci'].map((folder) => [folder, []])),
  verdict: ['statistics'],
  openai: ['scheduler'],
  foundry: ['scheduler', 'openai'],
  pipeline: [...LEAVES, 'verdict'],
};
const PACKAGE_OWNERS = { '^@actions/': ['ci'], '^@azure/': ['foundry'], '^openai': ['foundry', 'openai'] };

function boundary([folder, allowed]) {
  const closed = [...Object.keys(MAY_IMPORT), 'entry'].filter(
    (other) => ![folder, 'model', ...allowed].includes(other),
  );
  const packages = Object.keys(PACKAGE_OWNERS).filter((name) => !PACKAGE_OWNERS[name].includes(folder));
  const patterns = [`^(\\.\\./)+(${closed.join('|')})/`, ...packages].map((regex) => ({ regex }));
  return {
    files: [`src/${folder}/**`],
    rules: {
      'no-restricted-imports': ['error', { patterns }],
      'no-restricted-properties': ['error', { object: 'process', property: 'env', message: 'Only entry reads it.' }],
    },
  };
}

export default defineConfig(
  { ignores: ['dist', 'coverage', 'agent-verdict-results'] },
  js.configs.recommended,
  { languageOptions: { globals: globals.node } },
  { files: ['test/**'], languageOptions: { globals: globals.jest } },
  { files: ['**/*.browser.js'], languageOptions: { globals: globals.browser } },
  {
    files: ['**/*.ts'],
    extends: [typescript.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
      '@typescript-eslint/no-confusing-void-expression': ['error', { ignoreArrowShorthand: true }],
      '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true }],
    },
  },
  Object.entries(MAY_IMPORT).map(boundary),
);
