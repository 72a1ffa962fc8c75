// Run by emulator.test.js, in a process that trusts the test CA: signs in every way, and prints what happened.
import net from 'node:net';

const { endpoint, env, proxyUrl } = JSON.parse(process.argv[2]);

// Every connection is noted, and one to anywhere but the test's own servers is stopped before it starts.
const ours = [endpoint, env.secret.AZURE_AUTHORITY_HOST, proxyUrl].map((url) => new URL(url).host);
const contacted = new Set();
const connect = net.Socket.prototype.connect;
net.Socket.prototype.connect = function (...args) {
  const { host, port } = [args[0]].flat()[0];
  contacted.add(`${host}:${port}`);
  if (!ours.includes(`${host}:${port}`)) throw new Error(`Unexpected connection to ${host}:${port}.`);
  return connect.apply(this, args);
};

const azure = await import('@azure/identity');
const { AIProjectClient } = await import('@azure/ai-projects');
const { getIDToken } = await import('@actions/core');

Object.assign(process.env, env.github, env.pipelines);
const ids = [env.secret.AZURE_TENANT_ID, env.secret.AZURE_CLIENT_ID];
const options = { authorityHost: env.secret.AZURE_AUTHORITY_HOST, disableInstanceDiscovery: true };
const github = (audience) => new azure.ClientAssertionCredential(...ids, () => getIDToken(audience), options);
const credentials = {
  secret: new azure.ClientSecretCredential(...ids, env.secret.AZURE_CLIENT_SECRET, options),
  certificate: new azure.ClientCertificateCredential(...ids, env.certificate.AZURE_CLIENT_CERTIFICATE_PATH, options),
  github: github('api://AzureADTokenExchange'),
  pipelines: new azure.AzurePipelinesCredential(
    ...ids,
    env.pipelines.AZURESUBSCRIPTION_SERVICE_CONNECTION_ID,
    env.pipelines.SYSTEM_ACCESSTOKEN,
    options,
  ),
  tokenFile: new azure.WorkloadIdentityCredential({
    ...options,
    tokenFilePath: env.tokenFile.AZURE_FEDERATED_TOKEN_FILE,
  }),
  wrongSecret: new azure.ClientSecretCredential(...ids, 'wrong', options),
  wrongAudience: github('api://other'),
};

const proxyOptions = { host: 'http://127.0.0.1', port: Number(new URL(proxyUrl).port) };
const results = {};
for (const [name, credential] of Object.entries(credentials)) {
  const client = new AIProjectClient(endpoint, credential, name === 'secret' ? { proxyOptions } : {});
  results[name] = await client.agents.getVersion('shop', '1').then(
    ({ id }) => id,
    (error) => /AADSTS\d+/.exec(error.message)?.[0] ?? error.message,
  );
}
console.log(JSON.stringify({ results, contacted: [...contacted] }));
