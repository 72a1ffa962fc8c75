import { readFileSync } from 'node:fs';
import addFormats from 'ajv-formats';
import Ajv from 'ajv/dist/2020.js';
import { cli } from '../support/cli.js';
import { SCENARIOS } from './scenarios.js';

// The published schema allows properties of later releases. Closed here, it also catches one that it does not describe.
const schema = JSON.parse(
  readFileSync(new URL('../../schemas/results.schema.json', import.meta.url), 'utf8'),
  (_, node) => (node?.properties && node.type ? { ...node, additionalProperties: false } : node),
);
const validate = addFormats(new Ajv({ allowUnionTypes: true })).compile(schema);

function problemsOf(results) {
  validate(JSON.parse(JSON.stringify(results)));
  return validate.errors ?? [];
}

test('what the demo writes matches the schema, and renders again byte for byte', async () => {
  const demo = await cli(['demo']);
  expect(problemsOf(demo.results)).toEqual([]);
  const args = ['report', 'agent-verdict-results/results.json', '--output-dir', 'again'];
  const again = await cli(args, { cwd: demo.cwd, outputDir: 'again', env: { TZ: 'Asia/Kathmandu', LC_ALL: 'de_DE' } });
  for (const file of ['summary.md', 'report.html', 'junit.xml']) expect(again.read(file)).toBe(demo.read(file));
});

test.each(Object.entries(SCENARIOS))('the results of %s match the schema', (_, make) => {
  expect(problemsOf(make())).toEqual([]);
});

test.each([
  ['an unknown status', (results) => (results.status = 'ok')],
  ['a score that is no number', ({ answers }) => (answers[0].scores.fluency.value = NaN)],
  ['a skip with a value', ({ answers }) => (answers[0].scores.fluency = { status: 'skipped', reason: '', value: 0 })],
  ['a comparison without a verdict', ({ comparisons }) => delete comparisons[0].verdict],
])('the schema refuses %s', (_, spoil) => {
  const results = SCENARIOS.twoRows();
  spoil(results);
  expect(problemsOf(results)).not.toEqual([]);
});
