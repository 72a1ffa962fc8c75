// Evals and their inline `jsonl` runs. A run ends by the clock, so it needs no timer.
import { compileCheck, resolveCriteria } from './criteria.js';
import { computeEnding, failure } from './run-results.js';
import { Refusal, cursorPage, invalid, isObject, newId, notFound, tooManyRequests, unixTime } from './wire.js';

const INLINE_CAP = 2_096_232;
const PORTAL = 'https://ai.azure.com/nextgen/r/AAAAAAAAAAAAAAAAAAAAAA,group,,account';
const NULL_ERROR = { code: null, message: null, correlation_id: null, inner_error: null };

function checkMetadata(metadata) {
  const values = Object.values(metadata ?? {});
  if (values.length > 16 || values.some((value) => typeof value !== 'string' || value.length > 512)) {
    throw invalid('metadata takes up to 16 strings of up to 512 characters.', 'metadata');
  }
}

function rowsOf(body, { criteria, checkItem }) {
  if (Buffer.byteLength(JSON.stringify(body)) > INLINE_CAP) {
    throw new Refusal(413, 'RequestEntityTooLarge', `An inline request may hold at most ${INLINE_CAP} bytes.`);
  }
  const { type, source } = body.data_source ?? {};
  if (type !== 'jsonl' || source?.type !== 'file_content') {
    throw invalid('Only jsonl runs with file_content are emulated.', 'data_source');
  }
  if (!Array.isArray(source.content) || !source.content.length) throw invalid('The run has no rows.', 'data_source');
  source.content.forEach((row, index) => {
    const at = `content[${index}].item`;
    const problem = isObject(row?.item) ? checkItem(row.item, at) : `${at} must be an object`;
    if (problem) throw invalid(problem, 'data_source');
  });
  const level = body.evaluation_level ?? 'turn';
  const unfit = criteria.find(({ entry }) => !(entry?.supported_evaluation_levels ?? ['turn']).includes(level));
  if (unfit) throw invalid(`${unfit.evaluator} does not support the level '${level}'.`, 'evaluation_level');
  return source.content;
}

function scriptedEnding(outcome) {
  if (outcome === 'canceled') return { status: 'canceled' };
  if (outcome === 'failed')
    return failure('SystemError', 'Failed to upload the results: 502.', 'EvaluationResultError');
  return outcome === 'stuck' ? undefined : failure(outcome.code, outcome.message);
}

export function evalRoutes(service) {
  const { options, stats } = service;
  const evals = new Map();
  const runs = new Map();

  function findEval({ params }) {
    if (!evals.has(params.eval)) throw notFound(`Eval '${params.eval}'`);
    return evals.get(params.eval);
  }

  function findRun(request) {
    const run = runs.get(request.params.run);
    if (run?.evalId !== findEval(request).resource.id) throw notFound(`Run '${request.params.run}'`);
    return run;
  }

  async function createEval({ body }, reply) {
    const config = body.data_source_config;
    if (config?.type !== 'custom' || !isObject(config.item_schema)) {
      throw invalid('data_source_config must be custom, with an item_schema.', 'data_source_config');
    }
    checkMetadata(body.metadata);
    const criteria = await resolveCriteria(body.testing_criteria, options);
    const resource = {
      object: 'eval',
      id: newId('eval'),
      created_at: unixTime(),
      modified_at: unixTime(),
      created_by: 'Test Principal',
      properties: { evals_run_type: 'azure_ai' },
      name: body.name,
      metadata: body.metadata ?? {},
      data_source_config: { ...config, item_schema: {}, schema: { item: config.item_schema } },
      testing_criteria: body.testing_criteria.map((given) => ({
        evaluator_version: '',
        ...given,
        id: newId(given.name),
      })),
    };
    evals.set(resource.id, { resource, criteria, checkItem: await compileCheck(config.item_schema) });
    service.evals.push(resource);
    reply.status = 201;
    return resource;
  }

  const endingOf = (run) => (options.now() >= run.endsAt ? run.ending : undefined);

  function describeRun(run) {
    const ending = endingOf(run);
    return {
      object: 'eval.run',
      id: run.id,
      eval_id: run.evalId,
      name: run.name,
      created_at: run.createdAt,
      status: run.status,
      modified_at: run.createdAt,
      created_by: 'Test Principal',
      properties: { eval_id: run.evalId, NetworkType: 'Public' },
      model: null,
      data_source: { type: 'jsonl', source: { type: 'file_content', content: run.items } },
      metadata: { ...run.metadata, trigger_type: 'oneoff' },
      report_url: ending ? `${PORTAL},${options.project}/build/evaluations/${run.evalId}/run/${run.id}` : null,
      result_counts: ending?.result_counts ?? { total: 0, passed: 0, failed: 0 },
      per_model_usage: ending?.per_model_usage ?? [],
      per_testing_criteria_results: ending?.per_testing_criteria_results ?? [],
      error: ending?.error ?? null,
    };
  }

  async function createRun(request, reply) {
    const { body } = request;
    const parent = findEval(request);
    const rows = rowsOf(body, parent);
    checkMetadata(body.metadata);
    const { baseMs = 0, perRowMs = 0, createMs, maxConcurrent = Infinity, retryAfter = 1, outcome } = options.run;
    const active = service.runs.filter((run) => !endingOf(run)).length;
    if (active >= maxConcurrent) {
      stats.refusedRuns += 1;
      throw tooManyRequests(retryAfter === false ? {} : { 'retry-after': retryAfter });
    }
    stats.peakRuns = Math.max(stats.peakRuns, active + 1);

    const run = {
      id: newId('evalrun'),
      evalId: parent.resource.id,
      index: service.runs.length,
      name: body.name,
      metadata: body.metadata,
      evaluators: parent.criteria.map(({ evaluator }) => evaluator),
      items: rows.map(({ item }) => item),
      createdAt: unixTime(),
      startedAt: options.now(),
      endsAt: options.now() + baseMs + perRowMs * rows.length,
      get status() {
        return endingOf(this)?.status ?? 'in_progress';
      },
    };
    const scripted = typeof outcome === 'function' ? outcome(run) : outcome;
    runs.set(run.id, run);
    service.runs.push(run);
    const created = { ...describeRun(run), status: options.run.createdStatus ?? 'queued', error: NULL_ERROR };
    if (scripted) run.ending = scriptedEnding(scripted);
    else {
      computeEnding(run, parent.criteria, rows, options).then(
        (ending) => (run.ending ??= ending),
        (thrown) => service.errors.push(thrown),
      );
    }
    await service.pause(createMs);
    reply.status = 201;
    return created;
  }

  function cancelRun(request) {
    const run = findRun(request);
    if (endingOf(run)) throw invalid(`The run is already ${run.status}.`);
    if (options.now() - run.startedAt < options.run.cancelRefusedMs) throw invalid('The run cannot be canceled yet.');
    Object.assign(run, { ending: { status: 'canceled' }, endsAt: -Infinity });
    return describeRun(run);
  }

  function listItems(request) {
    const { query } = request;
    const items = (endingOf(findRun(request))?.items ?? []).filter(({ status }) => status === (query.status ?? status));
    return cursorPage(items, query, { maxLimit: options.maxPageLimit, pageSize: options.pageSize });
  }

  function listRuns(request) {
    const { id } = findEval(request).resource;
    const page = cursorPage(
      [...runs.values()].filter((run) => run.evalId === id),
      request.query,
      {},
    );
    return { ...page, data: page.data.map(describeRun) };
  }

  function deleteEval(request) {
    const { id } = findEval(request).resource;
    if (options.deletesEvals) evals.delete(id);
    return { object: 'eval.deleted', deleted: false, eval_id: id, run_id: null };
  }

  function deleteRun(request) {
    const { id } = findRun(request);
    return { object: 'eval.run.deleted', run_id: id, deleted: runs.delete(id) };
  }

  const unlessGone = (handle) => (request, reply) => {
    if (!options.evalsGone) return handle(request, reply);
    throw options.evalsGone === 410
      ? new Refusal(410, 'Gone', 'The Evals API has been retired.')
      : new Refusal(404, '404', 'Resource not found');
  };
  return [
    ['evals.create', 'POST', '', createEval],
    ['evals.list', 'GET', '', ({ query }) => cursorPage(service.evals, query, {})],
    ['evals.get', 'GET', '/:eval', (request) => findEval(request).resource],
    ['evals.delete', 'DELETE', '/:eval', deleteEval],
    ['runs.create', 'POST', '/:eval/runs', createRun],
    ['runs.list', 'GET', '/:eval/runs', listRuns],
    ['runs.get', 'GET', '/:eval/runs/:run', (request) => describeRun(findRun(request))],
    ['runs.delete', 'DELETE', '/:eval/runs/:run', deleteRun],
    ['runs.cancel', 'POST', '/:eval/runs/:run/cancel', cancelRun],
    ['runs.items', 'GET', '/:eval/runs/:run/output_items', listItems],
  ].map(([name, method, path, handle]) => [name, `${method} /openai/v1/evals${path}`, unlessGone(handle)]);
}
