// The evaluator catalog: built-in entries, and the project's own.
import { builtinCatalog } from './catalog.js';
import { Refusal, invalid, isObject, notFound } from './wire.js';

const SOURCE_FIELD = { code: 'code_text', prompt: 'prompt_text' };

const customEntry = ({ name, version = '1', definition, ...fields }) => ({
  id: `azureai://accounts/account/projects/project/evaluators/${name}/versions/${version}`,
  name,
  version,
  display_name: name,
  metadata: {},
  categories: ['quality'],
  evaluator_type: name.startsWith('builtin.') ? 'builtin' : 'custom',
  created_at: '2026-03-01T00:00:00.0000000+00:00',
  ...fields,
  definition: { type: 'prompt', init_parameters: {}, data_schema: {}, metrics: {}, ...definition },
});

/** Newest first. */
const allVersions = (options) =>
  [...builtinCatalog, ...options.evaluators.map(customEntry)].sort((a, b) => b.version - a.version);

const versionsOf = (options, name) => allVersions(options).filter((entry) => entry.name === name);

/** With no version, the newest. */
export function findEvaluator(options, name, version) {
  const newest = !version || (version === 'latest' && options.latest);
  const entry = versionsOf(options, name).find((one) => newest || one.version === version);
  if (!entry) throw notFound(`Evaluator '${name}'${version ? ` version '${version}'` : ''}`);
  return entry;
}

export function evaluatorRoutes(service) {
  const { options } = service;

  function linkedPage(entries, { path, query }, usualSize) {
    const start = Number(query.continuationToken ?? 0);
    const end = start + Math.min(Number(query.limit ?? usualSize), options.pageSize ?? Infinity);
    const next = `${service.endpoint}${path}?${new URLSearchParams({ ...query, continuationToken: end })}`;
    return { value: entries.slice(start, end), nextLink: end < entries.length ? next : '' };
  }

  function list(request) {
    const { type = 'all' } = request.query;
    const newest = new Map(
      allVersions(options)
        .toReversed()
        .map((entry) => [entry.name, entry]),
    );
    const entries = [...newest.values()].filter((entry) => type === 'all' || entry.evaluator_type === type);
    return linkedPage(
      entries.sort((a, b) => a.name.localeCompare(b.name)),
      request,
      20,
    );
  }

  function createVersion({ params: { name }, headers, body }, reply) {
    const features = (headers['foundry-features'] ?? '').split(',').map((feature) => feature.trim());
    if (!features.includes('Evaluations=V1Preview')) {
      throw new Refusal(400, 'PreviewFeatureRequired', 'Send the header Foundry-Features: Evaluations=V1Preview.');
    }
    if (name.startsWith('builtin.')) throw invalid('Built-in evaluators cannot be changed.', 'name');
    if (!isObject(body.definition) || !body.definition.type)
      throw invalid('definition.type is required.', 'definition');
    const source = SOURCE_FIELD[body.definition.type];
    if (source && !body.definition[source]) throw invalid(`definition.${source} is required.`, 'definition');
    const version = String(Number(versionsOf(options, name)[0]?.version ?? 0) + 1);
    options.evaluators = [...options.evaluators, { ...body, name, version, created_at: new Date().toISOString() }];
    reply.status = 201;
    return findEvaluator(options, name, version);
  }

  function deleteVersion({ params }, reply) {
    const { name, version } = findEvaluator(options, params.name, params.version);
    options.evaluators = options.evaluators.filter((one) => one.name !== name || (one.version ?? '1') !== version);
    reply.status = 204;
  }

  const listVersions = (request) => linkedPage(versionsOf(options, request.params.name), request, 10);
  const getVersion = ({ params }) => findEvaluator(options, params.name, params.version);
  return [
    ['evaluators.list', 'GET /evaluators', list],
    ['evaluators.listVersions', 'GET /evaluators/:name/versions', listVersions],
    ['evaluators.createVersion', 'POST /evaluators/:name/versions', createVersion],
    ['evaluators.getVersion', 'GET /evaluators/:name/versions/:version', getVersion],
    ['evaluators.deleteVersion', 'DELETE /evaluators/:name/versions/:version', deleteVersion],
  ];
}
