import { cli, flags, makeWorkspace } from '../support/cli.js';

const SERVER = process.env.REAL_MODEL;
const MINUTES = 10;

const data = {
  evaluators: ['check.contains', 'judge.correctness', 'builtin.f1_score'],
  data: [
    { id: 'capital', query: 'What is the capital of France?', ground_truth: 'Paris', wrong: 'Bananas are yellow.' },
    {
      id: 'history',
      query: [
        { role: 'system', content: 'Answer in one short sentence.' },
        { role: 'user', content: 'What is the capital of Italy?' },
      ],
      ground_truth: 'Rome',
      wrong: 'Seven.',
    },
    {
      id: 'turns',
      turns: ['What is the capital of Spain?', 'And what is the capital of Japan?'],
      ground_truth: 'Tokyo',
      wrong: 'A bicycle.',
    },
  ].map((row) => ({ ...row, must_contain: [row.ground_truth] })),
};

(SERVER ? test : test.skip)(
  'a real model answers and judges',
  async () => {
    const inputs = {
      'data-path': 'data.json',
      'agent-ids': `column=wrong,openai=${SERVER}`,
      'deployment-name': `openai=${SERVER}`,
      'timeout-minutes': MINUTES - 1,
    };
    const { code, log, results } = await cli(['run', ...flags(inputs)], {
      cwd: makeWorkspace({ 'data.json': data }),
      env: { OPENAI_API_KEY: process.env.OPENAI_API_KEY },
    });
    const seen = results?.answers.map(({ row, agent, text, scores }) => [row, agent, text, scores.correctness]);
    process.stdout.write([log, ...(seen ?? []).map((line) => JSON.stringify(line)), ''].join('\n'));

    const answers = results.answers.filter(({ agent }) => agent.startsWith('openai='));
    expect(answers.map(({ status }) => status)).toEqual(['answered', 'answered', 'answered']);
    for (const { usage } of answers) expect(usage.outputTokens).toBeGreaterThan(0);
    expect(answers.some(({ scores }) => scores.contains.passed)).toBe(true);

    // A small model judges badly and may ramble, so this holds the verdicts to their form, not to their sense.
    const verdicts = results.answers.map(({ scores }) => scores.correctness);
    const unusable = verdicts.filter(({ status }) => status !== 'scored');
    expect(unusable.length).toBeLessThan(verdicts.length);
    for (const verdict of unusable) expect(verdict.error.message).toBe("The judge's verdict was cut off.");
    expect(results.run.judgeTokens).toBeGreaterThan(0);
    expect(unusable.length > 0 ? [1, 3] : [0, 1]).toContain(code);
  },
  MINUTES * 60_000,
);
