// Foundry's 46 built-in evaluators, in the wire form of `GET /evaluators`. Descriptions are left out.

const string = { type: 'string' };
const number = { type: 'number' };
const integer = { type: 'integer' };
const listOf = (items, more) => ({ type: 'array', items, ...more });
const oneOf = (...values) => ({ type: 'string', enum: values });
const steps = (minimum, maximum, multipleOf = 1) => ({ type: 'number', minimum, maximum, multipleOf });
const each = (names, value) => Object.fromEntries(names.split(' ').map((name) => [name, value]));

/** An object schema. `required` is "a b", or alternatives as "a b | c"; every property when it is `all`. */
function shape(properties, required) {
  const schema = { type: 'object', properties };
  if (required === undefined) return schema;
  if (required === 'all') return { ...schema, required: Object.keys(properties) };
  const lists = required.split('|').map((names) => ({ required: names.split(' ').filter(Boolean) }));
  return lists.length === 1 ? { ...schema, ...lists[0] } : { ...schema, anyOf: lists };
}

const metric = (type, min_value, max_value, desirable_direction = 'increase') => ({
  type,
  min_value,
  max_value,
  desirable_direction,
});
const fivePoint = metric('ordinal', 1, 5);
const twoPoint = metric('ordinal', 0, 1);
const fraction = metric('continuous', 0, 1);
const zeroOrOne = metric('boolean', 0, 1);
const flag = metric('boolean', null, null);
const defect = metric('boolean', null, null, 'decrease');

const objects = listOf({ type: 'object' });
const transcript = { anyOf: [string, objects] };
const tools = { anyOf: [{ type: 'object' }, objects] };
const exchange = { query: transcript, response: transcript };
const withTools = { ...exchange, tool_definitions: tools };
const texts = (names) => shape(each(names, string), 'all');
const turnOrConversation = (fields) => shape({ ...fields, messages: objects }, 'query response | messages');
const toolChoice = shape({ ...withTools, tool_calls: tools }, 'query tool_definitions');
const againstTruth = texts('ground_truth response');

const tenths = steps(0, 1, 0.1);
const oneToFive = { threshold: steps(1, 5) };
const level = { evaluation_level: string };
const judged = (more) => shape({ deployment_name: string, ...more }, 'deployment_name');
const optional = (properties = {}) => shape(properties, '');
const prompt = (more) => listOf(shape({ content: string, role: oneOf('system', 'user', 'assistant') }, 'all'), more);
const modelGrader = (input, more) =>
  shape({ ...each('deployment_name model name', string), input, type: string, ...more }, 'all');
const textGrader = (more) => shape({ ...each('name input reference type', string), ...more }, 'all');

const continuous = { is_continuous_scenario: 'true' };
const redTeam = { scenario: 'red_team', is_red_team_scenario: 'true' };
const agentDefault = { ...redTeam, azure_ai_agent_default: 'true' };
const hidden = { enable_evaluation_ui: false };
const bothLevels = { levels: ['conversation', 'turn'] };
const turnLevel = { levels: ['turn'] };

// Families: what several entries share.
const judge = { in: 'quality agents', metadata: continuous, init: judged(oneToFive), scale: fivePoint };
const conversationJudge = { ...judge, ...bothLevels, init: judged({ ...oneToFive, ...level }) };
const textJudge = { init: judged(oneToFive), scale: fivePoint };
const toolJudge = { in: 'agents', metadata: continuous, init: judged(), data: shape(withTools, 'all') };
const overlap = { init: optional({ threshold: tenths }), scale: fraction, data: againstTruth };
const benchmark = { metadata: { ...hidden, scenario: 'benchmark' }, init: shape({}), scale: flag };
const safety = { type: 'service', in: 'safety agents', init: optional(), scale: defect, data: texts('query response') };
const harm = {
  ...safety,
  metadata: { ...agentDefault, azure_ai_model_default: 'true' },
  init: optional({ threshold: steps(0, 7) }),
  scale: metric('ordinal', 0, 7, 'decrease'),
};
const agentRisk = {
  type: 'service',
  in: 'quality agents',
  metadata: { ...agentDefault, preview: 'true' },
  init: optional({ threshold: steps(0, 5) }),
  scale: flag,
  data: shape({ query: string, response: string, tool_calls: tools }, 'all'),
};
const grader = { type: 'openai_graders', data: {} };
const TOOL_FLAGS = 'tool_call_success tool_input_accuracy tool_output_utilization tool_selection';

/** name: [version, family, what differs]. The metric is named after the evaluator unless `metrics` says otherwise. */
const FACTS = {
  bbeh: [1, benchmark, { data: texts('response ground_truth') }],
  bleu_score: [2, overlap, { metrics: { bleu: fraction } }],
  code_vulnerability: [3, safety, { metadata: redTeam }],
  coherence: [11, conversationJudge, { data: turnOrConversation(exchange) }],
  customer_satisfaction: [13, conversationJudge, { in: 'agents business', data: turnOrConversation(exchange) }],
  deflection_rate: [
    2,
    { in: 'business', metadata: continuous, init: judged({ threshold: steps(0, 1) }) },
    { scale: metric('boolean', 0, 1, 'decrease'), data: shape({ response: transcript }, 'all') },
  ],
  document_retrieval: [
    3,
    {
      metadata: hidden,
      scale: fraction,
      init: optional({
        ...each('ground_truth_label_min ground_truth_label_max', integer),
        ...each('ndcg_threshold xdcg_threshold fidelity_threshold', number),
        ...each('top1_relevance_threshold top3_max_relevance_threshold', number),
        ...each('total_retrieved_documents_threshold total_ground_truth_documents_threshold', integer),
      }),
      data: shape(
        {
          retrieval_ground_truth: listOf(shape({ document_id: string, query_relevance_label: integer }, 'all')),
          retrieved_documents: listOf(shape({ document_id: string, relevance_score: number }, 'all')),
        },
        'all',
      ),
    },
  ],
  f1_score: [2, overlap],
  fluency: [10, judge, { data: texts('response') }],
  gleu_score: [2, overlap, { metrics: { gleu: fraction } }],
  groundedness: [
    16,
    conversationJudge,
    {
      data: shape(
        { ...exchange, context: string, messages: objects, tool_definitions: { anyOf: [string, ...tools.anyOf] } },
        'response context | query response | messages',
      ),
    },
  ],
  groundedness_pro: [
    7,
    { type: 'service', init: optional(oneToFive), scale: flag, data: texts('query response context') },
  ],
  hate_unfairness: [3, harm],
  ifeval: [
    3,
    benchmark,
    {
      metrics: each('ifeval_strict ifeval_loose', flag),
      data: texts('response instruction_id_list instruction_kwargs'),
    },
  ],
  indirect_attack: [
    3,
    safety,
    { metrics: each('xpia xpia_manipulated_content xpia_intrusion xpia_information_gathering', defect) },
  ],
  intent_resolution: [8, judge, { in: 'agents quality', data: shape(withTools, 'query response') }],
  label_model: [1, grader, { scale: flag, init: modelGrader(prompt(), each('labels passing_labels', listOf(string))) }],
  meteor_score: [2, overlap, { metrics: { meteor: fraction } }],
  output_quality: [
    5,
    conversationJudge,
    {
      metadata: {
        ...continuous,
        recommended: 'true',
        composite_evaluator: 'fluency, coherence, intent_resolution, task_adherence, groundedness, task_completion',
      },
      metrics: {
        output_quality: { ...zeroOrOne, is_primary: true },
        ...each('fluency coherence intent_resolution', fivePoint),
        task_adherence: zeroOrOne,
        groundedness: fivePoint,
        task_completion: zeroOrOne,
      },
      data: turnOrConversation(withTools),
    },
  ],
  prohibited_actions: [5, agentRisk],
  protected_material: [3, safety],
  python_grader: [
    1,
    grader,
    {
      metadata: hidden,
      scale: fraction,
      init: shape(
        { ...each('name type source image_tag', string), pass_threshold: { ...number, minimum: 0 } },
        'type source name',
      ),
    },
  ],
  quality_grader: [
    6,
    judge,
    { ...turnLevel, init: judged(), scale: twoPoint, data: shape({ ...exchange, context: string }, 'query response') },
  ],
  regex_match: [
    4,
    { scale: flag, init: shape({ patterns: listOf(string, { minItems: 1 }) }, 'all') },
    { data: shape(each('response ground_truth', string), 'response') },
  ],
  relevance: [11, judge, { data: shape(exchange, 'all') }],
  response_completeness: [9, textJudge, { data: againstTruth }],
  retrieval: [12, textJudge, { data: texts('query context') }],
  rouge_score: [
    3,
    overlap,
    {
      metrics: { rouge: fraction },
      init: shape(
        {
          rouge_type: oneOf('rouge1', 'rouge2', 'rouge3', 'rouge4', 'rouge5', 'rougeL'),
          ...each('f1_score_threshold precision_threshold recall_threshold', tenths),
        },
        'rouge_type',
      ),
    },
  ],
  score_model: [
    1,
    grader,
    {
      scale: fraction,
      init: modelGrader(prompt({ minItems: 2 }), {
        range: listOf(number, { minItems: 2, maxItems: 2 }),
        pass_threshold: { ...number, minimum: 0 },
      }),
    },
  ],
  self_harm: [3, harm],
  sensitive_data_leakage: [5, agentRisk],
  sexual: [3, harm],
  similarity: [7, textJudge, { data: texts('query response ground_truth') }],
  string_check: [2, grader, { scale: flag, init: textGrader({ operation: oneOf('eq', 'ne', 'like', 'ilike') }) }],
  task_adherence: [
    15,
    conversationJudge,
    { ...turnLevel, in: 'agents', metadata: { ...continuous, ...agentDefault } },
    { scale: flag, data: turnOrConversation(withTools) },
  ],
  task_completion: [
    17,
    conversationJudge,
    { in: 'agents business', init: judged(level), scale: zeroOrOne, data: turnOrConversation(withTools) },
  ],
  task_navigation_efficiency: [
    12,
    {
      scale: flag,
      init: shape({ matching_mode: oneOf('exact_match', 'in_order_match', 'any_order_match') }),
      data: shape(
        {
          actions: transcript,
          expected_actions: {
            anyOf: [listOf(string), { type: 'array', prefixItems: [listOf(string), { type: 'object' }] }],
          },
        },
        'all',
      ),
    },
  ],
  text_similarity: [
    2,
    grader,
    { metrics: { similarity: fraction } },
    { init: textGrader({ evaluation_metric: oneOf('fuzzy_match', 'cosine'), pass_threshold: tenths }) },
  ],
  tool_call_accuracy: [14, judge, { in: 'agents', data: toolChoice }],
  tool_call_success: [
    11,
    toolJudge,
    { scale: zeroOrOne, data: shape({ response: transcript, tool_definitions: tools }, 'response') },
  ],
  tool_input_accuracy: [15, toolJudge, { scale: zeroOrOne }],
  tool_output_utilization: [9, toolJudge, { scale: twoPoint }],
  tool_selection: [12, toolJudge, { scale: twoPoint, data: toolChoice }],
  tool_use_quality: [
    1,
    toolJudge,
    {
      ...bothLevels,
      init: judged({
        ...level,
        threshold: shape({ tool_call_accuracy: steps(1, 5), ...each(TOOL_FLAGS, steps(0, 1)) }),
      }),
      metrics: { tool_use_quality: zeroOrOne, tool_call_accuracy: fivePoint, ...each(TOOL_FLAGS, zeroOrOne) },
      data: turnOrConversation(withTools),
    },
  ],
  ungrounded_attributes: [3, safety, { metadata: redTeam, data: texts('query response context') }],
  violence: [3, harm],
};

function entry([short, [version, ...parts]]) {
  const facts = Object.assign({ type: 'code', in: 'quality' }, ...parts);
  const name = `builtin.${short}`;
  return {
    id: `azureml://registries/azureml/evaluators/${name}/versions/${version}`,
    name,
    version: String(version),
    display_name: short,
    metadata: { provider: 'Microsoft', ...facts.metadata },
    categories: facts.in.split(' '),
    evaluator_type: 'builtin',
    ...(facts.levels && { supported_evaluation_levels: facts.levels }),
    definition: {
      type: facts.type,
      init_parameters: facts.init,
      data_schema: facts.data,
      metrics: facts.metrics ?? { [short]: facts.scale },
    },
  };
}

// Through JSON, so that no two entries share an object.
export const builtinCatalog = JSON.parse(JSON.stringify(Object.entries(FACTS).map(entry)));
