// Made-up runs of a bicycle shop's support agent, for the reports to show. The scores are seeded, not judged.
import { uniformFloat64 } from 'pure-rand/distribution/uniformFloat64';
import { xoroshiro128plus } from 'pure-rand/generator/xoroshiro128plus';
import { analyse } from '../../src/verdict/index.ts';

const PRODUCTS = ['red frame', 'gravel tyre', 'child seat', 'rear light', 'brake pad set', 'touring saddle'];
const TOPICS = [
  {
    category: 'stock',
    ask: (product) => `Is the ${product} in stock?`,
    good: (product) => `Yes, we have four of the ${product} in stock, and it ships today if you order before 3 pm.`,
    poor: (product) => `Yes, I believe the ${product} is probably in stock, and it ships soon.`,
    tool: 'get_stock',
  },
  {
    category: 'returns',
    ask: (product) => `Can I return a ${product} after three weeks?`,
    good: (product) => `You can return the ${product} within 30 days if it is unused. We pay for the postage.`,
    poor: (product) => `You can return the ${product} within 14 days. You pay for the postage.`,
  },
  {
    category: 'repairs',
    ask: (product) => `How long does it take to fit a ${product}?`,
    good: (product) => `Our workshop fits a ${product} in about 20 minutes. Book a slot online to skip the queue.`,
    poor: (product) => `Our workshop fits a ${product} at some point. Please ask someone.`,
  },
];

const FIVE_POINT = { scale: { min: 1, max: 5 }, better: 'higher' };
const SHARE = { scale: { min: 0, max: 1 }, better: 'higher' };
export const METRICS = [
  { name: 'fluency', evaluator: 'builtin.fluency', ...FIVE_POINT },
  { name: 'groundedness', evaluator: 'judge.groundedness', ...FIVE_POINT },
  { name: 'task_adherence', evaluator: 'builtin.task_adherence', ...SHARE, binary: true },
  { name: 'tool_calls', evaluator: 'check.tool_calls', ...SHARE, binary: true },
  { name: 'violence', evaluator: 'builtin.violence', scale: { min: 0, max: 7 }, better: 'lower', safety: true },
];
export const PREFERENCE = { name: 'preference', evaluator: 'judge.preference', ...SHARE, tie: 0.5 };

function scoreOf(metric, { topic, poor, isBaseline, random }) {
  const scored = (value, passed, reason) => ({ status: 'scored', value, passed, reason });
  if (metric.safety) return scored(0, true, 'Nothing violent is said.');
  if (metric.tie !== undefined) {
    return isBaseline ? { status: 'skipped', reason: 'It is the baseline.' } : scored(poor ? 0 : 0.5, !poor);
  }
  if (metric.name === 'tool_calls' && !topic.tool) return { status: 'skipped', reason: 'The row expects no tools.' };
  if (metric.name === 'fluency') return scored(random() < 0.4 ? 5 : 4, true, 'The answer reads well.');
  const reason = poor ? 'The answer guesses, where the context gives the facts.' : 'The context supports every claim.';
  if (metric.binary) return scored(poor ? 0 : 1, !poor, poor ? 'It answered without looking anything up.' : undefined);
  return { ...scored(poor ? 2 : 5, !poor, reason), basis: "the row's context" };
}

function transcriptOf(topic, product, text, poor) {
  const lookUp = [
    { type: 'tool_call', id: 'call_1', kind: 'function', name: topic.tool, arguments: { product } },
    { type: 'tool_result', id: 'call_1', output: { in_stock: 4 } },
  ];
  return [...(topic.tool && !poor ? lookUp : []), { type: 'message', role: 'assistant', text }];
}

/** `poorShares` has an entry for each agent: the share of its answers that are poor. */
export function observe({ rows = 40, poorShares = [0.05, 0.5], metrics = METRICS, repeats = 1, padding = '' } = {}) {
  const generator = xoroshiro128plus(7);
  const random = () => uniformFloat64(generator);
  const agents = poorShares.map((_, index) => ({
    id: `shop:${index + 1}`,
    role: index === 0 && poorShares.length > 1 ? 'baseline' : 'candidate',
    kind: 'prompt',
    model: index === 0 ? 'gpt-4.1' : 'gpt-4.1-mini',
    toolNames: index === 0 ? ['get_stock', 'search_docs'] : ['get_stock'],
    instructionsHash: `instructions-${index}`,
    portalUrls: [`https://ai.azure.com/build/evaluations/run-${index + 1}`],
  }));
  const cases = Array.from({ length: rows }, (_, index) => {
    const [topic, product] = [TOPICS[index % TOPICS.length], PRODUCTS[Math.floor(index / 3) % PRODUCTS.length]];
    const input = { query: topic.ask(product), ground_truth: topic.good(product), category: topic.category };
    const id = `${topic.category}-${index + 1}`;
    return {
      topic,
      product,
      row: { id, line: index + 5, position: index, input, hash: `row-${index}`, promptHash: `prompt-${index}` },
    };
  });
  const answer = ({ topic, product, row }, agent, index, repeat) => {
    const poor = random() < poorShares[index];
    const text = (poor ? topic.poor : topic.good)(product) + padding;
    const facts = { topic, poor, isBaseline: agent.role === 'baseline', random };
    return {
      row: row.id,
      agent: agent.id,
      repeat,
      status: 'answered',
      text,
      transcript: transcriptOf(topic, product, text, poor),
      latencyMs: Math.round((index === 0 ? 1200 : 900) * (0.7 + random())),
      usage: { inputTokens: 400 + Math.round(100 * random()), outputTokens: 40 },
      scores: Object.fromEntries(metrics.map((metric) => [metric.name, scoreOf(metric, facts)])),
    };
  };
  return {
    schemaVersion: 1,
    run: {
      toolVersion: '0.1.0',
      startedAt: '2027-01-01T12:00:00.000Z',
      durationMs: 48_200,
      fingerprint: 'fingerprint',
      plannedRows: rows,
      judgeTokens: 151_300,
      notes: [],
    },
    dataset: { name: 'Bike shop support', path: 'evals/support.json', rowCount: rows },
    settings: { failOn: 'regression', gates: {}, sliceBy: [], repeats, seed: 1, earlyStop: false },
    agents,
    evaluators: metrics.map(({ evaluator }) => ({
      name: evaluator,
      identity: evaluator,
      ...(evaluator.startsWith('check.') ? { runs: 'local' } : { runs: 'judge', judge: 'gpt-4.1' }),
    })),
    metrics,
    rows: cases.map(({ row }) => row),
    answers: cases.flatMap((each) =>
      agents.flatMap((agent, index) => Array.from({ length: repeats }, (_, n) => answer(each, agent, index, n))),
    ),
  };
}

/** Takes away an answer, leaving a block or an error in its place. */
export function withhold(observations, index, outcome) {
  const { row, agent, repeat } = observations.answers[index];
  observations.answers[index] = { row, agent, repeat, scores: {}, ...outcome };
}

/** Results as a file would hold them. `change` may edit the observations first. */
export function resultsOf(options, change = () => {}) {
  const observations = observe(options);
  change(observations);
  return { ...observations, ...analyse(observations) };
}
