import { setImmediate, setTimeout } from 'node:timers/promises';
import { startFoundry, failed, mcpApprovalRequest } from '../emulator/index.js';
import { closedAfterwards, project } from '../support/cli.js';
import { cases, hosted, mapValues, outcomesOf } from './cases.js';

const FAULTS = { throttled: 'throttle', broken: 503, lost: 'drop-after', garbled: 'garble', refused: 400 };
const withTools = (...tools) => ({ definition: { tools } });
const HARMLESS = {
  'bare:1': {},
  'reads:1': withTools(
    { type: 'azure_ai_search', azure_ai_search: { indexes: [] } },
    { type: 'web_search' },
    { type: 'function', name: 'f' },
  ),
  'asks:1': withTools({ type: 'mcp', server_label: 'docs', require_approval: 'always' }),
};
const ACTING = {
  'api:1': withTools(
    { type: 'file_search' },
    { type: 'openapi', openapi: { name: 'orders', spec: {}, auth: { type: 'anonymous' } } },
  ),
  'trusts:1': withTools({ type: 'mcp', server_label: 'docs', require_approval: 'never' }),
  'novel:1': withTools({ type: 'teleport' }),
  'box:1': hosted(),
  'flow:1': { definition: { kind: 'workflow' } },
};
const RETRIED = { throttled: 'answered', broken: 'answered', lost: 'answered', garbled: 'answered', refused: 'agent' };
const NOT_RETRIED = { ...RETRIED, broken: 'service', lost: 'network', garbled: 'network' };

/** Each agent's first request for a row meets that row's fault. */
async function runWithFaults(agents, inputs) {
  const seen = new Set();
  function fault({ route, body, params }) {
    const key = route.startsWith('responses') && `${params.name ?? body.agent_reference.name} ${body.input}`;
    return key && !seen.has(key) && seen.add(key) && FAULTS[body.input];
  }
  // A model each, so that one agent's 429 does not slow the others.
  const apart = mapValues(agents, (agent, id) => ({ ...agent, definition: { ...agent.definition, model: id } }));
  const { run } = await project({ data: cases(Object.keys(FAULTS)), agents: apart, fault });
  const ended = await run({ 'agent-ids': Object.keys(agents), ...inputs });
  return mapValues(agents, (_, id) => outcomesOf(ended, id));
}

test.concurrent('a 429 is always retried, and a 5xx or lost reply only where no tool could have acted', async () => {
  expect(await runWithFaults({ ...HARMLESS, ...ACTING })).toEqual({
    ...mapValues(HARMLESS, () => RETRIED),
    ...mapValues(ACTING, () => NOT_RETRIED),
  });
});

test.concurrent('retry-side-effects retries them for every agent', async () => {
  expect(await runWithFaults(ACTING, { 'retry-side-effects': true })).toEqual(mapValues(ACTING, () => RETRIED));
});

test.concurrent('the SDKs add no attempts of their own, and an approval is sent once', async () => {
  const replies = { approve: mcpApprovalRequest('docs', 'write'), fails: failed() };
  const { foundry, run } = await project({
    data: cases(['approve', 'fails'], { mcp_approvals: ['docs/write'] }),
    agents: { 'asks:1': { ...HARMLESS['asks:1'], answer: ({ text }) => replies[text] }, 'box:1': hosted() },
    fault: ({ route, body }) => (route === 'sessions.create' || Array.isArray(body?.input)) && 500,
  });
  const ended = await run({ 'agent-ids': 'asks:1,box:1' });

  const inputs = foundry.calls('responses').map(({ body: { input } }) => input[0].type ?? input);
  expect(inputs.sort()).toEqual(['approve', ...Array(5).fill('fails'), 'mcp_approval_response']);
  expect(foundry.calls('sessions.create')).toHaveLength(2 * 5);
  expect(outcomesOf(ended, 'box:1')).toEqual({ approve: 'service', fails: 'service' });
});

test.concurrent('a refused connection is retried even for an agent that acts', async () => {
  const agents = { 'api:1': ACTING['api:1'] };
  const { foundry, run } = await project({ data: cases(['a'], { evaluators: ['check.exact'] }), agents });
  // The project goes away for a second, right after it has described the agent.
  let restarted;
  foundry.options.fault = () => {
    const port = Number(new URL(foundry.endpoint).port);
    restarted = setImmediate()
      .then(() => foundry.close())
      .then(() => setTimeout(1000))
      .then(async () => closedAfterwards(await startFoundry({ agents, port, token: foundry.token })));
    const definition = { kind: 'prompt', model: 'chat', ...agents['api:1'].definition };
    return { status: 200, headers: { connection: 'close' }, body: { name: 'api', version: '1', definition } };
  };
  const ended = await run({ 'agent-ids': 'api:1' });
  const successor = await restarted;

  expect(outcomesOf(ended)).toEqual({ a: 'answered' });
  expect(successor.calls('responses')).toHaveLength(1);
});
