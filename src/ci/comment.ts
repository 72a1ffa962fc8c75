// One pull request comment for each data file and job, kept up to date.
import { request } from '@octokit/request';
import { messageOf } from '../model/errors.ts';
import { contentHash } from '../model/keys.ts';

export interface CommentOptions {
  apiUrl: string;
  /** `owner/name` */
  repository: string;
  pullRequest: number;
  token: string;
  /** Runs with the same identity share a comment. */
  identity: string;
  body: string;
  signal?: AbortSignal;
  /** For all requests together. */
  deadlineMs?: number;
}

type Api = typeof request;
type Thread = { owner: string; repo: string; issue_number: number };

const DEADLINE_MS = 20_000;
const PAGE_SIZE = 100;

function statusOf(error: unknown): unknown {
  return error instanceof Error && 'status' in error ? error.status : undefined;
}

/** The token's own account. A workflow's or an app's token has none, and comments as a bot. */
async function loginOf(api: Api): Promise<string | undefined> {
  try {
    return (await api('GET /user')).data.login;
  } catch (error) {
    if (statusOf(error) === 403) return undefined;
    throw error;
  }
}

/** Anyone can quote or paste the marker, so it must open the comment, and the author must be a bot or this token. */
async function findComment(api: Api, thread: Thread, marker: string): Promise<number | undefined> {
  let login: Promise<string | undefined> | undefined;
  for (let page = 1; ; page++) {
    const { data, headers } = await api('GET /repos/{owner}/{repo}/issues/{issue_number}/comments', {
      ...thread,
      per_page: PAGE_SIZE,
      page,
    });
    for (const { id, body, user } of data) {
      if (!user || !body?.startsWith(marker)) continue;
      if (user.type === 'Bot' || user.login === (await (login ??= loginOf(api)))) return Number(id);
    }
    if (!headers.link?.includes('rel="next"')) return undefined;
  }
}

async function updateOrCreate(api: Api, thread: Thread, marker: string, body: string): Promise<void> {
  const { owner, repo } = thread;
  const id = await findComment(api, thread, marker);
  if (id !== undefined) {
    try {
      await api('PATCH /repos/{owner}/{repo}/issues/comments/{comment_id}', { owner, repo, comment_id: id, body });
      return;
    } catch (error) {
      // Someone deleted it after it was listed.
      if (statusOf(error) !== 404) throw error;
    }
  }
  await api('POST /repos/{owner}/{repo}/issues/{issue_number}/comments', { ...thread, body });
}

function explain(error: unknown): string {
  const [status, message] = [statusOf(error), messageOf(error)];
  if (status === 401) return 'GitHub refused the token. Check github-token, which needs "pull-requests: write".';
  // GitHub also answers 403 when a rate limit is hit or the conversation is locked.
  if ((status === 403 && !/rate limit|locked/i.test(message)) || status === 404) {
    return (
      'the token lacks the "pull-requests: write" permission. Add it under "permissions:" in the workflow, or set ' +
      '"comment: false". A pull request from a fork gets a read-only token.'
    );
  }
  return message;
}

/** Never throws, since a comment must not decide a job: what went wrong comes back as the text of a warning. */
export async function postComment(options: CommentOptions): Promise<string | undefined> {
  const { apiUrl, repository, pullRequest, token, identity, body, signal, deadlineMs = DEADLINE_MS } = options;
  const [owner = '', repo = ''] = repository.split('/');
  const marker = `<!-- agent-verdict ${contentHash(identity)} -->`;
  const deadline = AbortSignal.timeout(deadlineMs);
  const api = request.defaults({
    baseUrl: apiUrl.replace(/\/$/, ''),
    headers: { authorization: `token ${token}`, 'user-agent': 'agent-verdict' },
    request: { signal: signal ? AbortSignal.any([signal, deadline]) : deadline },
  });
  try {
    await updateOrCreate(api, { owner, repo, issue_number: pullRequest }, marker, `${marker}\n${body}`);
    return undefined;
  } catch (error) {
    if (signal?.aborted) return 'The pull request comment was not posted: the run was cancelled.';
    const cause = deadline.aborted ? `GitHub did not answer within ${deadlineMs / 1000} s.` : explain(error);
    // fetch quotes a header that it cannot send, and a proxy may answer with a whole page.
    return `The pull request comment was not posted: ${(token ? cause.replaceAll(token, '***') : cause).slice(0, 400)}`;
  }
}
