import { readInputs } from '../inputs/read.ts';
import { COMMANDS } from './commands/command.ts';
import type { Shell } from './shell.ts';

export const INPUT_PREFIX = 'INPUT_';

export async function runAction(shell: Shell): Promise<number> {
  const written = Object.entries(shell.environment)
    .filter(([name]) => name.startsWith(INPUT_PREFIX))
    .map(([name, value]) => [name.slice(INPUT_PREFIX.length).toLowerCase(), value] as const);
  const inputs = readInputs(Object.fromEntries(written), shell.environment);
  return (await COMMANDS[inputs.command]())(inputs, shell, inputs['results-paths'] ?? []);
}
