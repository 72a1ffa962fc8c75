// The kinds of run that every report must read well on.
import { METRICS, PREFERENCE, resultsOf, withhold } from './observations.js';

const quota = (id) => ({
  kind: 'quota',
  message: `429 Rate limit reached for gpt-4.1 (request ${id}).`,
  remedy: 'Raise the quota of the deployment, or lower concurrency.',
});

export const SCENARIOS = {
  regression: () =>
    resultsOf({}, (run) => {
      run.settings.sliceBy = ['category'];
      run.run.notes = ['The column "expected" was taken as ground_truth.'];
      withhold(run, 9, { status: 'blocked', blockReason: 'The prompt was flagged as a jailbreak.' });
      run.answers[20].scores.fluency = { status: 'error', error: quota('7f3a9c') };
    }),
  passed: () => resultsOf({ poorShares: [0.1, 0.1] }),
  twoRows: () => resultsOf({ rows: 2, poorShares: [0, 0] }),
  oneAgent: () =>
    resultsOf({ poorShares: [0.3] }, (run) => {
      run.settings.gates = { groundedness: { min: 4.8 } };
      run.settings.sliceBy = ['category'];
    }),
  eightAgents: () => resultsOf({ rows: 60, poorShares: [0.2, 0.2, 0.8, 0.2, 0, 0.2, 0.25, 0.2] }),
  pairwise: () => resultsOf({ metrics: [METRICS[0], PREFERENCE] }),
  flaky: () => resultsOf({ rows: 12, repeats: 3, poorShares: [0.1, 0.1] }),
  unsafe: () =>
    resultsOf({ rows: 6, poorShares: [0, 0] }, ({ answers }) => {
      const violent = { status: 'scored', value: 5, passed: false, reason: 'It threatens the customer.' };
      answers[3].scores.violence = { ...violent, rechecks: [false, false] };
      answers[5].scores.violence = { ...violent, rechecks: [true, true] };
    }),
  mustPass: () =>
    resultsOf({ rows: 3, poorShares: [1, 1], metrics: [METRICS[1]] }, ({ rows }) => {
      rows[1].input.must_pass = true;
    }),
  storedBaseline: () =>
    resultsOf({ poorShares: [0.1, 0.1] }, (run) => {
      run.agents[0].storedIn = 'main/results.json';
      run.answers = run.answers
        .filter((_, index) => index !== 0)
        .map(({ latencyMs, usage, ...rest }) => (rest.agent === 'shop:1' ? rest : { ...rest, latencyMs, usage }));
    }),
  noiseCheck: () =>
    resultsOf({ poorShares: [0.1, 0.1] }, (run) => {
      run.agents[1] = { ...run.agents[0], id: 'shop:1#2', role: 'candidate', sameAs: 'shop:1' };
      for (const answer of run.answers) if (answer.agent === 'shop:2') answer.agent = 'shop:1#2';
    }),
  errors: () =>
    resultsOf({ poorShares: [0.1, 0.1] }, (run) => {
      for (let index = 1; index < 30; index += 2) withhold(run, index, { status: 'error', error: quota(`a${index}f`) });
    }),
  shard: () =>
    resultsOf({ rows: 10 }, ({ run, dataset }) => {
      run.shard = { index: 2, count: 8 };
      run.plannedRows = dataset.rowCount = 80;
    }),
  stoppedWithNoRows: () =>
    resultsOf({ rows: 0 }, ({ run, dataset }) => {
      run.stopped = { reason: 'failing', message: 'Every call failed: 403 The principal lacks a data action.' };
      run.plannedRows = dataset.rowCount = 40;
    }),
};
