import { cli, project, questions } from '../support/cli.js';

const answer = ({ text }) => (text.endsWith('0') ? `You asked: ${text}` : `Regarding ${text}`);
const data = {
  name: 'shop',
  evaluators: ['builtin.f1_score'],
  data: questions(31, (index) => ({ topic: `t${index % 2}` })),
};
const withoutLatency = (entries) => entries.filter(({ metric }) => metric !== 'latency');
let shop;

beforeAll(async () => {
  shop = await project({ data, agents: { 'shop:1': {}, 'shop:2': { answer }, 'shop:3': {} } });
  const shard = (name, inputs) => shop.run({ 'output-dir': name, 'slice-by': 'topic', ...inputs });
  const ended = await Promise.all([
    ...[1, 2, 3].map((index) => shard(`shards/${index}`, { shard: `${index}/3` })),
    shard('newer', { shard: '3/3', 'agent-ids': 'shop:1,shop:latest' }),
    shard('foreign', { shard: '3/3', seed: 9 }),
  ]);
  expect(ended.map(({ code }) => code)).toEqual([0, 0, 0, 0, 0]);
});

test('merged shards give what the unsharded run gives', async () => {
  const whole = await shop.run({ 'output-dir': 'whole', 'slice-by': 'topic' });
  const merged = await shop.action({ command: 'merge', 'results-paths': 'shards/*/results.json' });
  expect([merged.code, whole.code, merged.outputs.status]).toEqual([1, 1, 'failed']);
  expect(merged.results.rows).toEqual(whole.results.rows);
  expect(merged.results.gates).toEqual(whole.results.gates);
  expect(withoutLatency(merged.results.summaries)).toEqual(withoutLatency(whole.results.summaries));
  const gated = ({ comparisons }) => comparisons.filter((comparison) => comparison.gated);
  expect(gated(merged.results)).toEqual(gated(whole.results));
});

test.each([
  [['shards/1', 'shards/3'], /Missing shards: 2\/3/],
  [['shards/1', 'shards/2', 'shards/3', 'shards/2'], /This is shard 2\/3, as .* is/],
  [['shards/1', 'shards/2', 'foreign'], /of other work/],
  [['shards/1', 'shards/2', 'newer'], /ran shop:1, shop:3, and .* ran shop:1, shop:2/],
  [['nowhere/*.json'], /No file matches/],
  [['data.json'], /not a results file/],
])('merging %j is refused', async (paths, message) => {
  const { code, stderr } = await cli(['merge', ...paths], { cwd: shop.cwd });
  expect([code, stderr]).toEqual([2, expect.stringMatching(message)]);
});
