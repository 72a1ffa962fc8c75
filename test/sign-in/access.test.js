import { readFileSync } from 'node:fs';
import { CLOUDS, cloudOf } from '../../src/foundry/clouds.ts';
import { cases, numbered, outcomesOf } from '../agents/cases.js';
import { project } from '../support/cli.js';

const ROLE = '"Foundry User" role';
const data = cases(numbered(12));

test('the cloud follows from the endpoint, unless it is named', () => {
  const government = new URL('https://shop.services.ai.azure.us/api/projects/p');
  expect(cloudOf(government)).toBe(CLOUDS.usgov);
  expect(cloudOf(government, 'public')).toBe(CLOUDS.public);
  expect(cloudOf(new URL('https://shop.services.ai.azure.com/api/projects/p.us'))).toBe(CLOUDS.public);
});

test('a token that is refused from the start is exit 2', async () => {
  const { run } = await project({ data });
  const { code, log } = await run({}, { env: { AZURE_AI_ACCESS_TOKEN: 'Bearer stale-token' } });

  expect(code).toBe(2);
  expect(log).toContain(ROLE);
  expect(log).toContain('AZURE_AI_ACCESS_TOKEN may also have expired');
});

test('a 401 or 403 for a candidate is an access fault and no regression; Azure Pipelines gets the summary', async () => {
  const { foundry, run } = await project({
    data,
    agents: { 'shop:1': {}, 'shop:2': {}, 'shop:3': {} },
    fault: ({ body }) => body?.input !== 'row 0' && { 2: 401, 3: 403 }[body?.agent_reference.version],
  });
  const ended = await run({ 'agent-ids': 'shop:1,shop:2,shop:3' }, { env: { TF_BUILD: 'True' } });

  expect(ended.code).toBe(3);
  for (const agent of ['shop:2', 'shop:3']) {
    expect(Object.values(outcomesOf(ended, agent))).toEqual(['answered', ...Array(11).fill('access')]);
  }
  expect(ended.results.comparisons.map(({ verdict }) => verdict)).not.toContain('degraded');
  expect(foundry.calls('responses')).toHaveLength(3 * 12);
  const [, path] = /^##vso\[task\.uploadsummary\](\/.+)$/m.exec(ended.stdout);
  expect(readFileSync(path, 'utf8')).toContain('Foundry User');
});

describe('doctor', () => {
  const judged = cases(['a'], { evaluators: ['builtin.fluency', 'judge.relevance'] });
  const doctor = async (options, inputs) => {
    const { foundry, run } = await project({ data: judged, ...options });
    const ended = await run(inputs, { command: 'doctor' });
    expect(foundry.requests.filter(({ method }) => method !== 'GET')).toEqual([]);
    return { ...ended, checks: ended.stdout.match(/^(ok|FAIL|skip) +[^:]+/gm).map((line) => line.replace(/ +/, ' ')) };
  };

  test('checks each thing in turn, and only reads', async () => {
    const { code, checks } = await doctor({}, { 'agent-ids': 'shop:latest' });
    expect(checks).toEqual(['ok Sign-in', 'ok Endpoint and role', 'ok Agent', 'ok Judge', 'ok Data and evaluators']);
    expect(code).toBe(0);
  });

  test('names the role, and stops there', async () => {
    const { code, checks, stdout } = await doctor({ forbidden: true });
    expect([code, checks]).toEqual([2, ['ok Sign-in', 'FAIL Endpoint and role']]);
    expect(stdout).toContain(ROLE);
  });

  test('gives a remedy for an agent and a judge that are not there', async () => {
    const { code, checks, stdout } = await doctor({}, { 'agent-ids': 'shop:1,shopp:1', 'deployment-name': 'judges' });
    expect([code, checks.slice(2, 5)]).toEqual([2, ['ok Agent', 'FAIL Agent', 'FAIL Judge']]);
    expect(stdout).toMatch(/Did you mean "shop"\?.*Did you mean "judge"\?/s);
  });

  test('finds that the project cannot score', async () => {
    const { code, stdout } = await doctor({ evalsGone: true });
    expect(code).toBe(2);
    expect(stdout).toMatch(/FAIL +Data and evaluators.*Use judge\.\*/);
  });
});
