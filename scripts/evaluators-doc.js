// Writes docs/evaluators.md from the table of evaluators: node scripts/run.js scripts/evaluators-doc.js
import { writeFileSync } from 'node:fs';
import { evaluatorsPage } from './evaluators-page.js';

writeFileSync('docs/evaluators.md', evaluatorsPage());
