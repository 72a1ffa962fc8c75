// Writes docs/evaluators.md from the table of evaluators: npm run generate
import { writeFileSync } from 'node:fs';
import { evaluatorsPage } from './evaluators-page.js';

writeFileSync('docs/evaluators.md', evaluatorsPage());
