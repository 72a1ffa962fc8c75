import { writeFileSync } from 'node:fs';
import { inputFiles } from './input-files.js';

for (const [path, text] of Object.entries(inputFiles())) writeFileSync(path, text);
