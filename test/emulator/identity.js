// Sign-in: GitHub's and Azure Pipelines' OIDC issuers, and an Entra token endpoint.
import { randomUUID, verify } from 'node:crypto';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { listen, loopbackCertificate, readBody, send } from './server.js';
import { newId } from './wire.js';

const EXCHANGE = 'api://AzureADTokenExchange';
const encode = (value) => Buffer.from(JSON.stringify(value)).toString('base64url');

function unsignedJwt(claims, expiresAt) {
  const payload = { ...claims, exp: Math.floor(expiresAt / 1000), jti: randomUUID() };
  return [{ alg: 'none', typ: 'JWT' }, payload, randomUUID()].map(encode).join('.');
}

const rejection = (status, error, code, text) => ({
  status,
  body: { error, error_description: `AADSTS${code}: ${text}`, error_codes: [code], correlation_id: randomUUID() },
});

/** Whether a client assertion was signed with the certificate's key. */
function signedBy(certificate, jwt) {
  const cut = jwt.lastIndexOf('.');
  const [signed, signature] = [Buffer.from(jwt.slice(0, cut)), Buffer.from(jwt.slice(cut + 1), 'base64url')];
  const PADDINGS = [1, 6]; // RS256 and PS256
  return PADDINGS.some((padding) => verify('sha256', signed, { key: certificate, padding }, signature));
}

export async function startIdentity(given = {}) {
  const options = {
    tenantId: '11111111-1111-4111-8111-111111111111',
    clientId: '22222222-2222-4222-8222-222222222222',
    serviceConnectionId: '33333333-3333-4333-8333-333333333333',
    clientSecret: newId('secret'),
    requestToken: newId('runner'),
    audience: EXCHANGE,
    tokenLifetimeSeconds: 3600,
    assertionLifetimeSeconds: 300,
    ...given,
  };
  const [requests, tokens, assertions] = [[], [], []];
  const pems = await loopbackCertificate();

  function mintAssertion(audience = options.audience, issuer = 'file') {
    const expiresAt = Date.now() + options.assertionLifetimeSeconds * 1000;
    const assertion = unsignedJwt(
      { iss: issuer, aud: audience, sub: 'repo:shop/agent:ref:refs/heads/main' },
      expiresAt,
    );
    assertions.push({ assertion, issuer, audience, expiresAt });
    return assertion;
  }

  function refuseClient({ client_id: clientId, client_secret: secret, client_assertion: jwt = '' }) {
    if (clientId !== options.clientId) return rejection(400, 'unauthorized_client', 700016, 'Application not found.');
    if (secret) return secret !== options.clientSecret && rejection(401, 'invalid_client', 7000215, 'Invalid secret.');
    const minted = assertions.find(({ assertion }) => assertion === jwt);
    if (!minted) return !signedBy(pems.cert, jwt) && rejection(401, 'invalid_client', 700027, 'Invalid signature.');
    if (minted.expiresAt <= Date.now()) {
      return rejection(401, 'invalid_client', 700024, 'Client assertion is not within its valid time range.');
    }
    if (minted.audience !== options.audience) {
      return rejection(401, 'invalid_client', 700212, 'No federated identity record matches the audience.');
    }
    return (
      options.federated === false &&
      rejection(401, 'invalid_client', 700213, 'No federated identity record matches the subject.')
    );
  }

  function issueToken({ tenant, body }) {
    if (tenant !== options.tenantId) return rejection(400, 'invalid_request', 90002, `Tenant '${tenant}' not found.`);
    if (body.grant_type !== 'client_credentials')
      return rejection(400, 'unsupported_grant_type', 70003, 'Wrong grant.');
    const refused = refuseClient(body);
    if (refused) return refused;
    const { scope = '' } = body;
    if (!/^\S+\/\.default$/.test(scope))
      return rejection(400, 'invalid_scope', 1002012, 'The scope must end in /.default.');
    const expiresAt = Date.now() + options.tokenLifetimeSeconds * 1000;
    const token = unsignedJwt({ aud: scope.replace('/.default', ''), tid: tenant, appid: body.client_id }, expiresAt);
    const federated = assertions.some(({ assertion }) => assertion === body.client_assertion);
    const method = body.client_secret ? 'secret' : federated ? 'assertion' : 'certificate';
    tokens.push({ token, scope, method, expiresAt });
    const seconds = options.claimedLifetimeSeconds ?? options.tokenLifetimeSeconds;
    return { body: { token_type: 'Bearer', expires_in: seconds, ext_expires_in: seconds, access_token: token } };
  }

  function discover({ tenant }) {
    const base = `${origin}/${tenant}`;
    return {
      body: {
        issuer: `${base}/v2.0`,
        authorization_endpoint: `${base}/oauth2/v2.0/authorize`,
        token_endpoint: `${base}/oauth2/v2.0/token`,
        end_session_endpoint: `${base}/oauth2/v2.0/logout`,
        jwks_uri: `${base}/discovery/v2.0/keys`,
      },
    };
  }

  const forRunner = (handle) => (request) =>
    request.headers.authorization === `Bearer ${options.requestToken}`
      ? handle(request)
      : { status: 401, body: { message: 'The request token is not valid.' } };
  const github = ({ query }) => ({
    body: { value: mintAssertion(query.audience ?? 'https://github.com/shop', 'github') },
  });
  const pipelines = ({ query }) =>
    query.serviceConnectionId === options.serviceConnectionId
      ? { body: { oidcToken: mintAssertion(options.audience, 'pipelines') } }
      : { status: 404, body: { message: 'No service connection has that id.' } };

  const routes = [
    ['github', /^GET \/github\/idtoken$/, forRunner(github)],
    ['pipelines', /^POST \/pipelines\/oidctoken$/, forRunner(pipelines)],
    ['discovery', /^GET \/[^/]+\/v2\.0\/\.well-known\/openid-configuration$/, discover],
    ['token', /^POST \/[^/]+\/oauth2\/v2\.0\/token$/, issueToken],
    ['unknown', /^/, () => ({ status: 404, body: { error: 'not_found' } })],
  ];

  async function handle(incoming, outgoing) {
    const { method, headers } = incoming;
    const { pathname: path, searchParams } = new URL(incoming.url, origin);
    const [route, , answer] = routes.find(([, pattern]) => pattern.test(`${method} ${path}`));
    const body = Object.fromEntries(new URLSearchParams(await readBody(incoming)));
    const query = Object.fromEntries(searchParams);
    const request = { route, method, path, tenant: path.split('/')[1], query, headers, body };
    requests.push(request);
    const reply = (await options.fault?.(request)) || answer(request);
    request.status = reply.status ?? 200;
    send(outgoing, reply);
  }

  const { origin, folder, caFile, ca, close } = await listen(handle, { tls: true });
  const certificateFile = join(folder, 'client.pem');
  const federatedTokenFile = join(folder, 'federated-token');
  await writeFile(certificateFile, `${pems.key}\n${pems.cert}`);
  await writeFile(federatedTokenFile, mintAssertion());

  const { tenantId, clientId, clientSecret, requestToken, serviceConnectionId } = options;
  const ids = { AZURE_TENANT_ID: tenantId, AZURE_CLIENT_ID: clientId };
  const common = { ...ids, AZURE_AUTHORITY_HOST: origin, NODE_EXTRA_CA_CERTS: caFile };
  const env = {
    github: {
      ...common,
      ACTIONS_ID_TOKEN_REQUEST_URL: `${origin}/github/idtoken?api-version=2.0`,
      ACTIONS_ID_TOKEN_REQUEST_TOKEN: requestToken,
    },
    pipelines: {
      ...common,
      SYSTEM_OIDCREQUESTURI: `${origin}/pipelines/oidctoken`,
      SYSTEM_ACCESSTOKEN: requestToken,
      AZURESUBSCRIPTION_SERVICE_CONNECTION_ID: serviceConnectionId,
    },
    secret: { ...common, AZURE_CLIENT_SECRET: clientSecret },
    certificate: { ...common, AZURE_CLIENT_CERTIFICATE_PATH: certificateFile },
    tokenFile: { ...common, AZURE_FEDERATED_TOKEN_FILE: federatedTokenFile },
  };
  return {
    authorityHost: origin,
    tenantId,
    clientId,
    clientSecret,
    caFile,
    ca,
    env,
    options,
    requests,
    tokens,
    assertions,
    mintAssertion,
    find: (token) => tokens.find((issued) => issued.token === token),
    expireTokens: () => tokens.forEach((issued) => (issued.expiresAt = 0)),
    close,
  };
}
