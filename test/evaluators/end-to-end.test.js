// The built bundle against the emulator, which checks every request against the entry's own schemas.
import { cpSync, readdirSync } from 'node:fs';
import { builtinCatalog, fileSearch, functionCall, scoreError } from '../emulator/index.js';
import { cli, project, questions } from '../support/cli.js';

const ONE_AGENT = { 'agent-ids': 'shop:1' };

function scoresOf({ metrics, answers }, evaluator) {
  const names = metrics.filter((metric) => metric.evaluator === evaluator).map(({ name }) => name);
  return answers.flatMap(({ scores }) => names.map((name) => scores[name]));
}

const statusesOf = (results, evaluator) => [...new Set(scoresOf(results, evaluator).map(({ status }) => status))];

describe('every entry of the catalog', () => {
  const columns = {
    ground_truth: 'Four are left.',
    expected_actions: ['file_search', 'get_stock'],
    instruction_id_list: ['punctuation:no_comma'],
    instruction_kwargs: [{}],
    retrieval_ground_truth: [{ document_id: 'stock', query_relevance_label: 3 }],
  };
  const pair = { input: '{{sample.output_text}}', reference: '{{item.ground_truth}}' };
  const input = [{ role: 'user', content: '{{item.query}} {{sample.output_text}}' }];
  const data = {
    evaluators: builtinCatalog.map(({ name }) => name),
    evaluator_parameters: { 'builtin.regex_match': { patterns: ['Four'] } },
    openai_graders: {
      'builtin.string_check': { ...pair, operation: 'eq' },
      'builtin.text_similarity': { ...pair, evaluation_metric: 'cosine' },
      'builtin.label_model': { input, labels: ['pass', 'fail'], passing_labels: ['pass'] },
      'builtin.score_model': { input, range: [1, 7] },
      'builtin.python_grader': { source: 'def grade(sample, item):\n    return 1.0' },
    },
    tool_mocks: { get_stock: { in_stock: 4 } },
    data: [
      { query: 'Any red frames?', ...columns },
      { turns: ['I need a frame.', 'A red one.'], ...columns },
    ],
  };
  const tools = [
    { type: 'function', name: 'get_stock', description: 'Stock of a part', parameters: { type: 'object' } },
    { type: 'file_search', vector_store_ids: ['store'] },
  ];
  const answer = ({ outputs }) =>
    outputs.length > 0
      ? 'Four are left.'
      : [fileSearch('frames', ['Frames: 4']), functionCall('get_stock', { sku: 7 })];
  let results;

  beforeAll(async () => {
    const { run } = await project({ data, agents: { 'shop:1': { definition: { tools }, answer } } });
    const ended = await run(ONE_AGENT);
    results = ended.results;
    if (!results) throw new Error(ended.log);
  });

  test.each(builtinCatalog.map(({ name }) => name))('%s scores a question and a conversation', (name) => {
    const scores = scoresOf(results, name);
    expect(scores.length).toBeGreaterThanOrEqual(2);
    expect(scores.filter(({ status }) => status !== 'scored')).toEqual([]);
  });

  test('a score says which context it used', () => {
    expect(scoresOf(results, 'builtin.groundedness')[0].basis).toBe('what the agent retrieved');
  });
});

test.concurrent.each(readdirSync('datasets').filter((file) => file.endsWith('.json')))(
  'datasets/%s runs in a new project',
  async (file) => {
    const { cwd, run } = await project();
    cpSync('datasets', `${cwd}/datasets`, { recursive: true });
    const { code, log, results } = await run({ 'data-path': `datasets/${file}` });
    expect({ code, log }).toMatchObject({ code: 0 });
    // The emulator's agents have no tools.
    for (const { name } of results.evaluators) {
      expect([name, ...statusesOf(results, name)]).toEqual([
        name,
        name.startsWith('builtin.tool_') ? 'skipped' : 'scored',
      ]);
    }
    if (file === 'dataset.json')
      expect(results.comparisons.map(({ verdict }) => verdict)).not.toContain('too few rows');
  },
);

test.concurrent('a column that no row has is exit 2 before any agent is called', async () => {
  const { foundry, run } = await project({ data: { evaluators: ['builtin.similarity'], data: [{ query: 'Hi' }] } });
  const { code, log } = await run();
  expect(code).toBe(2);
  expect(log).toMatch(/"builtin\.similarity"\s+needs\s+the\s+column\s+"ground_truth"/);
  expect(foundry.calls('responses')).toEqual([]);
});

test.concurrent('a row that lacks a column is counted as skipped, and one that errors is submitted again', async () => {
  const seen = new Set();
  const score = ({ data }) => (seen.has(data.query) ? 4 : seen.add(data.query) && scoreError('Try again.'));
  const data = { evaluators: ['builtin.similarity'], data: [...questions(2), { query: 'No truth' }] };
  const { foundry, run } = await project({ data, score });
  const { code, results } = await run(ONE_AGENT);
  expect(code).toBe(0);
  expect(results.summaries.find(({ metric }) => metric === 'similarity')).toMatchObject({
    passed: 2,
    failed: 0,
    skipped: 1,
    errors: 0,
  });
  expect(foundry.calls('responses')).toHaveLength(3);
});

test.concurrent('large answers stay under the inline cap', async () => {
  const agents = { 'shop:1': { answer: ({ text }) => text + 'é'.repeat(300_000) } };
  const { foundry, run } = await project({ data: { evaluators: ['builtin.fluency'], data: questions(5) }, agents });
  expect(statusesOf((await run(ONE_AGENT)).results, 'builtin.fluency')).toEqual(['scored']);
  expect(foundry.calls('runs.create').filter(({ status }) => status === 413)).toEqual([]);
});

test.concurrent.each([
  ['a region without safety evaluators', { noSafety: 'create' }, 'builtin.violence', /not supported in this region/],
  ['a missing role', { forbidden: ({ route }) => /^eval/.test(route) }, 'builtin.fluency', /role[^]*judge\.fluency/i],
  ['evals routes that are gone', { evalsGone: true }, 'builtin.fluency', /404[^]*judge\.fluency/],
])('%s is exit 3, and keeps the other scores', async (_, options, broken, message) => {
  const data = { evaluators: [broken, 'judge.relevance', 'builtin.f1_score'], data: questions(2) };
  const { code, results, read } = await (await project({ data, ...options })).run(ONE_AGENT);
  expect(code).toBe(3);
  expect(data.evaluators.map((name) => statusesOf(results, name))).toEqual([['error'], ['scored'], ['scored']]);
  expect(read('summary.md').replaceAll('\\', '')).toMatch(message);
});

test.concurrent('broken code costs no other score, and is registered once', async () => {
  const python = { type: 'python', path: 'grade.py' };
  const { foundry, run } = await project({
    data: {
      evaluators: ['broken', 'sound', 'builtin.fluency'],
      custom_evaluators: { broken: python, sound: python },
      data: questions(2),
    },
    files: {
      'grade.py': 'def grade(sample, item):\n    return 1.0\n',
      'mine.mjs': "export default { name: 'throws', evaluate() { throw new Error('Bug'); } };",
    },
    score: ({ evaluator }) => (evaluator === 'broken' ? scoreError('KeyError') : undefined),
  });
  const inputs = { ...ONE_AGENT, 'evaluator-modules': 'mine.mjs' };
  const { code, results } = await run(inputs);
  expect(code).toBe(3);
  const statuses = ['broken', 'throws', 'sound', 'builtin.fluency'].map((name) => statusesOf(results, name));
  expect(statuses).toEqual([['error'], ['error'], ['scored'], ['scored']]);
  expect((await run({ ...ONE_AGENT, evaluators: 'sound' })).code).toBe(0);
  expect(foundry.calls('evaluators.createVersion')).toHaveLength(2);
});

test.concurrent('judges work on a deployment that refuses temperature, and an empty verdict is an error', async () => {
  const { run } = await project({
    data: { evaluators: ['judge.correctness', 'judge.preference'], data: questions(2) },
    agents: { 'shop:1': {}, 'shop:2': { answer: ({ text }) => `About ${text}` } },
    deployments: { judge: { reasoning: true, refusesBounds: true }, chat: {} },
    judge: ({ text }) => (text.includes('"answer":"About question 1"') ? '' : undefined),
  });
  const { results } = await run();
  const candidate = results.answers.filter(({ agent }) => agent === 'shop:2');
  expect(candidate.map(({ scores }) => scores)).toMatchObject([
    { correctness: { value: 5, passed: true }, preference: { value: 0.5 } },
    { correctness: { status: 'error' }, preference: { value: 0.5 } },
  ]);
});

test.concurrent('the evaluators command needs no project', async () => {
  const { code, stdout } = await cli(['evaluators']);
  expect(code).toBe(0);
  for (const name of [...builtinCatalog.map((entry) => entry.name), 'check.exact', 'judge.preference']) {
    expect(stdout).toContain(name);
  }
});

test('evaluators says what each measures, within 80 columns', async () => {
  const { stdout } = await cli(['evaluators']);
  expect(stdout).toMatch(/^Runs: local\n[^]*builtin\.f1_score +0 to 1\n +Words shared with the ground truth/m);
  expect(stdout.split('\n').filter((line) => line.length > 80)).toEqual([]);
});
