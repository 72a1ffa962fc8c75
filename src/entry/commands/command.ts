import type { Inputs } from '../../inputs/declarations.ts';
import type { Shell } from '../shell.ts';

/** Gives the exit code. `paths` are the command's arguments. */
export type Command = (inputs: Inputs, shell: Shell, paths: string[]) => Promise<number>;

/** Loaded on demand, so that each command starts with only what it needs. */
export const COMMANDS = {
  run: async () => (await import('./run.ts')).runCommand,
  plan: async () => (await import('./plan.ts')).planCommand,
  demo: async () => (await import('./demo.ts')).demoCommand,
  doctor: async () => (await import('./doctor.ts')).doctorCommand,
  evaluators: async () => (await import('./evaluators.ts')).evaluatorsCommand,
  report: async () => (await import('./stored-results.ts')).reportCommand,
  merge: async () => (await import('./stored-results.ts')).mergeCommand,
} satisfies Record<string, () => Promise<Command>>;
