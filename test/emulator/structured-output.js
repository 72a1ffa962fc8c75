// The rules of strict JSON output, and a verdict that fits any schema.
import { invalid, isObject } from './wire.js';

const NEVER_STRICT = ['allOf', 'oneOf', 'not', 'if', 'patternProperties', 'dependentRequired'];
const BOUNDS = ['minimum', 'maximum', 'multipleOf', 'minLength', 'maxLength', 'pattern', 'minItems', 'maxItems'];

export function checkStrictSchema({ name, schema, strict }, { refusesBounds }) {
  function refuse(why) {
    throw invalid(`Invalid schema for response_format '${name}': ${why}.`, 'response_format', 'invalid_json_schema');
  }
  function visit(node) {
    const keyword = [...NEVER_STRICT, ...(refusesBounds ? BOUNDS : [])].find((word) => word in node);
    if (keyword) refuse(`'${keyword}' is not permitted`);
    if (!node.type && !node.anyOf && !node.$ref) refuse("every schema needs a 'type'");
    if ([node.type].flat().includes('object')) {
      if (node.additionalProperties !== false) refuse("'additionalProperties' must be false");
      const optional = Object.keys(node.properties ?? {}).find((key) => !node.required?.includes(key));
      if (optional) refuse(`'required' must list every property, and lacks '${optional}'`);
    }
    if (node.type === 'array' && !node.items) refuse("an array needs 'items'");
    const nested = [node.properties, node.$defs, node.anyOf, node.items && [node.items]];
    nested.flatMap((group) => Object.values(group ?? {})).forEach(visit);
  }
  if (!/^[\w-]{1,64}$/.test(name ?? '')) refuse('the name must be 1 to 64 letters, digits, underscores or dashes');
  if (!isObject(schema) || schema.type !== 'object') refuse("the root must have type 'object'");
  if (strict !== false) visit(schema);
}

const PASSING = /^(pass|yes|true|correct|good|tie|equal|same)/i;
const FAILING = /^(fail|no|false|incorrect|bad|wrong)/i;
const STATED_RANGE = /(?:from|between) (-?\d+(?:\.\d+)?)\b[^.\d]{0,40}?(?:to|and) (-?\d+(?:\.\d+)?)/i;

function fillNumber(node, passes, prompt) {
  if (node.enum) return passes ? Math.max(...node.enum) : Math.min(...node.enum);
  const [, low = 0, high = 1] = STATED_RANGE.exec(node.description ?? '') ?? STATED_RANGE.exec(prompt) ?? [];
  return passes ? (node.maximum ?? Number(high)) : (node.minimum ?? Number(low));
}

/** `grade` is true for the best verdict, false for the worst, a number for that score, or a string for that label. */
export function fillSchema(schema, grade = true, prompt = '') {
  const passes = Boolean(grade);
  function fill(node) {
    if (node.$ref) return fill(schema.$defs[node.$ref.split('/').at(-1)]);
    if (node.anyOf) return fill(node.anyOf[0]);
    if ('const' in node) return node.const;
    if (node.enum?.includes(grade)) return grade;
    switch ([node.type].flat()[0]) {
      case 'object':
        return Object.fromEntries(Object.entries(node.properties ?? {}).map(([key, value]) => [key, fill(value)]));
      case 'array':
        return Array.from({ length: node.minItems ?? 1 }, () => fill(node.items ?? {}));
      case 'boolean':
        return passes;
      case 'number':
      case 'integer':
        return typeof grade === 'number' ? grade : fillNumber(node, passes, prompt);
      default:
        if (!node.enum) return passes ? 'The answer meets the criteria.' : 'The answer misses the criteria.';
        return node.enum.find((label) => (passes ? PASSING : FAILING).test(label)) ?? node.enum.at(passes ? 0 : -1);
    }
  }
  return fill(schema);
}
