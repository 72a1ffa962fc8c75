import { listEvaluators } from '../../evaluators/index.ts';
import { renderTable } from '../../reports/index.ts';
import type { Command } from './command.ts';

export const evaluatorsCommand: Command = (_inputs, shell) => {
  const lines = listEvaluators().map(({ name, inputs, scale, runs }) => [name, inputs, scale, runs]);
  shell.print(renderTable(['Evaluator', 'Inputs', 'Scale', 'Runs'], lines));
  shell.print("A project's custom evaluators work too, by their names in its catalog.");
  return Promise.resolve(0);
};
