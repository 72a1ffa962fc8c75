import { dirname } from 'node:path';
import { uploadSummaryCommand } from '../ci/azure-pipelines.ts';
import type { Inputs } from '../inputs/declarations.ts';
import { messageOf } from '../model/errors.ts';
import type { Results } from '../model/results.ts';
import type { Output } from '../pipeline/output.ts';
import { workspacePath } from '../pipeline/plan.ts';
import { annotationsFor, renderComment, renderTerminal } from '../reports/index.ts';
import { exitCode } from '../verdict/index.ts';
import type { Shell } from './shell.ts';

/** A cancelled job has a few seconds left. */
const STOPPED_COMMENT_MS = 1000;

async function comment(results: Results, inputs: Inputs, { environment: env }: Shell): Promise<string | undefined> {
  const token = inputs['github-token'];
  const { GITHUB_REPOSITORY: repository, GITHUB_EVENT_PATH: event } = env;
  if (!inputs.comment || !token || !repository || !event || results.run.shard) return undefined;
  const pullRequest = await (await import('../ci/github.ts')).pullRequestIn(event);
  if (pullRequest === undefined) return undefined;
  const runUrl =
    env.GITHUB_RUN_ID &&
    `${env.GITHUB_SERVER_URL ?? 'https://github.com'}/${repository}/actions/runs/${env.GITHUB_RUN_ID}`;
  return (await import('../ci/comment.ts')).postComment({
    apiUrl: env.GITHUB_API_URL ?? 'https://api.github.com',
    repository,
    pullRequest,
    token,
    identity: JSON.stringify([env.GITHUB_WORKFLOW, env.GITHUB_JOB, results.dataset.path]),
    body: renderComment(results, { runUrl }),
    deadlineMs: results.run.stopped?.reason === 'signal' ? STOPPED_COMMENT_MS : undefined,
  });
}

async function tellGitHub({ results, summary, files }: Output, inputs: Inputs, shell: Shell): Promise<void> {
  const github = await import('../ci/github.ts');
  const { GITHUB_OUTPUT, GITHUB_STEP_SUMMARY } = shell.environment;
  const warn = (message: string) => github.annotate({ level: 'warning', message: shell.safe(message) });
  const count = (verdict: string) =>
    results.comparisons.filter((each) => each.gated && each.verdict === verdict).length;
  if (GITHUB_OUTPUT) {
    github.setOutputs({
      status: results.status,
      'results-path': workspacePath(shell.workspace, files.results),
      'report-path': workspacePath(shell.workspace, files.html),
      regressions: count('degraded'),
      improvements: count('improved'),
    });
  }
  if (GITHUB_STEP_SUMMARY) {
    await github.appendSummary(GITHUB_STEP_SUMMARY, summary).catch((error: unknown) => {
      warn(`The step summary could not be written: ${messageOf(error)}`);
    });
  }
  if (exitCode(results) !== 0) github.annotate({ level: 'error', message: shell.safe(results.headline) });
  for (const annotation of annotationsFor(results)) github.annotate(annotation);
  const warning = await comment(results, inputs, shell);
  if (warning) warn(warning);
}

/** Shows a finished run wherever this process runs, and gives its exit code. */
export async function publish(output: Output, inputs: Inputs, shell: Shell): Promise<number> {
  const { results, files } = output;
  const { GITHUB_ACTIONS, GITHUB_OUTPUT, GITHUB_STEP_SUMMARY, TF_BUILD } = shell.environment;
  // Already escaped, and escaping it again would strip its colours.
  process.stdout.write(`${renderTerminal(results, { color: shell.color }).trimEnd()}\n`);
  shell.print(`\nReports are in ${workspacePath(shell.workspace, dirname(files.html)) || '.'}: open report.html.`);
  if (GITHUB_ACTIONS ?? GITHUB_OUTPUT ?? GITHUB_STEP_SUMMARY) await tellGitHub(output, inputs, shell);
  if (TF_BUILD) process.stdout.write(`${uploadSummaryCommand(files.summary)}\n`);
  return exitCode(results);
}
