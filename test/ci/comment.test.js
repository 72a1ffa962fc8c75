import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { postComment } from '../../src/ci/comment.ts';

const BOT = { login: 'github-actions[bot]', type: 'Bot' };
const PERSON = { login: 'someone', type: 'User' };
const THREAD = '/api/v3/repos/shop/agent/issues/7/comments';

let github;

/** The comment calls of GitHub's REST API. `intercept` may give a status and message, or 'hang'. */
async function startGitHub() {
  const state = { comments: [], author: BOT, requests: [], intercept: () => undefined };
  const route = async (request, { pathname, searchParams }) => {
    if (request.headers.authorization !== 'token secret-token') return [401, { message: 'Bad credentials' }];
    if (pathname === '/api/v3/user') return state.author === BOT ? [403, { message: 'No user' }] : [200, state.author];
    if (pathname === THREAD && request.method === 'GET') {
      const [page, size] = ['page', 'per_page'].map((name) => Number(searchParams.get(name)));
      const link = page * size < state.comments.length ? `<${THREAD}?page=${page + 1}>; rel="next"` : '';
      return [200, state.comments.slice((page - 1) * size, page * size), { link }];
    }
    const { body } = await json(request);
    if (pathname === THREAD) return [201, state.add(body, state.author)];
    const comment = state.comments.find(({ id }) => pathname === `/api/v3/repos/shop/agent/issues/comments/${id}`);
    return comment ? [200, Object.assign(comment, { body })] : [404, { message: 'Not Found' }];
  };
  const server = createServer(async (request, response) => {
    state.requests.push(request.method);
    const scripted = state.intercept(request.method);
    if (scripted === 'hang') return;
    const [status, body, headers] = scripted ?? (await route(request, new URL(request.url, 'http://localhost')));
    response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return Object.assign(state, {
    apiUrl: `http://127.0.0.1:${server.address().port}/api/v3`,
    add: (body, user) => state.comments[state.comments.push({ id: state.comments.length + 1, body, user }) - 1],
    texts: () => state.comments.map(({ body }) => body.replace(/^<!--.*-->\n/, '')),
    close: () => server.close().closeAllConnections(),
  });
}

function post(body, options) {
  const target = { apiUrl: github.apiUrl, repository: 'shop/agent', pullRequest: 7, token: 'secret-token' };
  return postComment({ ...target, identity: 'evals.json in job test', body, ...options });
}

beforeEach(async () => {
  github = await startGitHub();
});
afterEach(() => github.close());

test('keeps one comment for each identity', async () => {
  expect(await post('first')).toBeUndefined();
  await post('other', { identity: 'a --> b' });
  expect(await post('second {owner} :repo')).toBeUndefined();
  expect(github.texts()).toEqual(['second {owner} :repo', 'other']);
});

test('finds its comment on a later page', async () => {
  for (let index = 0; index < 250; index++) github.add('Looks good', PERSON);
  await post('first');
  await post('second');
  expect(github.texts().slice(250)).toEqual(['second']);
});

test('leaves alone a quote or a copy of its comment', async () => {
  await post('first');
  const [{ body }] = github.comments.splice(0);
  github.add(`> ${body}`, BOT);
  github.add(body, PERSON);
  await post('second');
  expect(github.comments.slice(0, 2).map((comment) => comment.body)).toEqual([`> ${body}`, body]);
  expect(github.texts()[2]).toBe('second');
});

test('updates the comment of a personal token', async () => {
  github.author = PERSON;
  await post('first');
  await post('second');
  expect(github.texts()).toEqual(['second']);
});

test('posts anew when its comment is deleted under it', async () => {
  await post('first');
  github.intercept = (method) => void (method === 'PATCH' && github.comments.pop());
  expect(await post('second')).toBeUndefined();
  expect(github.texts()).toEqual(['second']);
});

test.each([
  [403, 'Resource not accessible by integration', /lacks the "pull-requests: write".*fork/],
  [404, 'Not Found', /lacks the "pull-requests: write"/],
  [401, 'Bad credentials', /Check github-token/],
  [403, 'API rate limit exceeded', /: API rate limit exceeded$/],
  [500, 'Failed for secret-token', /: Failed for \*\*\*$/],
])('turns %i %s into a warning, and does not post twice', async (status, message, warning) => {
  github.intercept = (method) => (method === 'POST' ? [status, { message }] : undefined);
  expect(await post('text')).toMatch(warning);
  expect(github.requests).toEqual(['GET', 'POST']);
});

test('gives up at the deadline, or when the run is cancelled', async () => {
  github.intercept = () => 'hang';
  expect(await post('text', { deadlineMs: 50 })).toMatch('did not answer within 0.05 s');
  expect(await post('text', { signal: AbortSignal.abort() })).toMatch('cancelled');
});
