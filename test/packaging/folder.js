import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';

const made = [];
afterAll(() => made.forEach((folder) => rmSync(folder, { recursive: true })));

/** A temporary folder that holds the given texts, by relative path. */
export function folderWith(files) {
  const folder = mkdtempSync(join(tmpdir(), 'agent-verdict-packaging-'));
  made.push(folder);
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
  return folder;
}
