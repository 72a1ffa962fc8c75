/** A data file with a row for each named case: its id and, unless it says otherwise, its query are the name. */
export function cases(rows, settings = {}) {
  const entries = Array.isArray(rows) ? rows.map((name) => [name, {}]) : Object.entries(rows);
  return {
    evaluators: ['builtin.f1_score'],
    ...settings,
    data: entries.map(([id, row]) => ({ id, ...(!row.turns && { query: id }), ground_truth: 'fine', ...row })),
  };
}

export const numbered = (count) => Array.from({ length: count }, (_, index) => `row ${index}`);

/** One agent's answers, by row id. */
export function answersOf({ results }, agent = results.agents[0].id) {
  return Object.fromEntries(results.answers.filter((each) => each.agent === agent).map((each) => [each.row, each]));
}

export function mapValues(record, convert) {
  return Object.fromEntries(Object.entries(record).map(([key, value]) => [key, convert(value, key)]));
}

/** `answered`, `blocked`, or the kind of the error, by row id. */
export const outcomesOf = (run, agent) =>
  mapValues(answersOf(run, agent), ({ status, error }) => error?.kind ?? status);

export const hosted = (answer, definition) => ({ answer, definition: { kind: 'hosted', ...definition } });
