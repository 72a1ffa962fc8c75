import { readdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';

const PACKAGE_FOLDER = /^.*node_modules\/(?:@[^/]+\/)?[^/]+/;
const LEGAL_FILE = /^(?:licen[cs]e|copying|notice)/i;
const RULE = '-'.repeat(80);

/** Packages of which some code is left in the bundle after tree shaking. */
function bundledFolders({ outputs }) {
  const folders = Object.values(outputs)
    .flatMap(({ inputs }) => Object.entries(inputs))
    .filter(([, { bytesInOutput }]) => bytesInOutput > 0)
    .map(([path]) => PACKAGE_FOLDER.exec(path)?.[0]);
  return [...new Set(folders)].filter(Boolean);
}

async function readPackage(folder) {
  const { name, version, license, author } = JSON.parse(await readFile(join(folder, 'package.json'), 'utf8'));
  const entries = await readdir(folder, { withFileTypes: true });
  const files = entries.filter((entry) => entry.isFile() && LEGAL_FILE.test(entry.name)).map((entry) => entry.name);
  if (files.length === 0 && !license) throw new Error(`${name} states no licence, so it cannot be bundled.`);
  const texts = await Promise.all(files.sort().map((file) => readFile(join(folder, file), 'utf8')));
  const credit = author ? ` Author: ${author.name ?? author}.` : '';
  return {
    title: `${name} ${version}${license ? ` (${license})` : ''}`,
    text: texts.join('\n\n').replaceAll('\r\n', '\n').trim() || `Published with no licence file.${credit}`,
  };
}

/** Writes the licence and notice files of the packages in an esbuild metafile and `others`, each different text once. */
export async function writeNotices(metafile, path, others = []) {
  const packages = await Promise.all([...bundledFolders(metafile), ...others].sort().map(readPackage));
  const titlesByText = new Map();
  for (const { title, text } of packages) titlesByText.set(text, (titlesByText.get(text) ?? new Set()).add(title));
  const sections = [...titlesByText].map(([text, titles]) => [RULE, ...titles, RULE, '', text].join('\n'));
  await writeFile(path, `${['agent-verdict bundles the following packages.', ...sections].join('\n\n')}\n`);
}
