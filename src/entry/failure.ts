import { describeProblem, FaultError, InputError, type Problem } from '../model/errors.ts';
import type { Shell } from './shell.ts';

function problemsIn(error: unknown): Problem[] {
  if (error instanceof InputError) return error.problems;
  if (error instanceof FaultError) return [error.fault];
  const message = `agent-verdict failed unexpectedly; please report it.\n${error instanceof Error ? error.stack : String(error)}`;
  return [{ message }];
}

/** Tells of whatever ended a command before it had a verdict, and gives the exit code. It is never 1, a gate's. */
export async function reportFailure(error: unknown, shell: Shell): Promise<number> {
  const { GITHUB_ACTIONS, GITHUB_OUTPUT } = shell.environment;
  const github = (GITHUB_ACTIONS ?? GITHUB_OUTPUT) ? await import('../ci/github.ts') : undefined;
  for (const problem of problemsIn(error)) {
    const message = describeProblem(problem);
    const file = problem.file && shell.safe(problem.file);
    if (github) github.annotate({ level: 'error', message: shell.safe(message), file, line: problem.line });
    else shell.say(`Error: ${message}`);
  }
  const badInput = error instanceof InputError;
  if (GITHUB_OUTPUT) github?.setOutputs({ status: badInput ? 'error' : 'incomplete' });
  return badInput ? 2 : 3;
}
