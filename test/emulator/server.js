// Loopback listeners, with or without TLS.
import { once } from 'node:events';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import http from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

let certificate;

/** One self-signed certificate for the process, so that a single CA file covers every server. */
export function loopbackCertificate() {
  certificate ??= import('selfsigned').then(async ({ generate }) => {
    const altNames = [
      { type: 2, value: 'localhost' },
      { type: 7, ip: '127.0.0.1' },
    ];
    const pems = await generate([{ name: 'commonName', value: 'localhost' }], {
      algorithm: 'sha256',
      extensions: [
        { name: 'basicConstraints', cA: true },
        { name: 'subjectAltName', altNames },
      ],
    });
    return { key: pems.private, cert: pems.cert };
  });
  return certificate;
}

/** Serves `handler` on 127.0.0.1. `close` also ends stalled connections, and removes `folder` and its `caFile`. */
export async function listen(handler, { tls = false, port = 0 } = {}) {
  const pems = tls ? await loopbackCertificate() : undefined;
  const folder = pems && (await mkdtemp(join(tmpdir(), 'emulator-')));
  const caFile = folder && join(folder, 'ca.pem');
  if (caFile) await writeFile(caFile, pems.cert);

  const server = pems ? (await import('node:https')).createServer(pems, handler) : http.createServer(handler);
  server.keepAliveTimeout = 120_000;
  const sockets = new Set();
  server.on('connection', (socket) => {
    sockets.add(socket);
    socket.once('close', () => sockets.delete(socket));
  });
  await once(server.listen({ host: '127.0.0.1', port, backlog: 8192 }), 'listening');

  async function close() {
    const closed = new Promise((resolve) => server.close(resolve));
    for (const socket of sockets) socket.destroy();
    await closed;
    if (folder) await rm(folder, { recursive: true, force: true });
  }
  const origin = `${tls ? 'https' : 'http'}://127.0.0.1:${server.address().port}`;
  return { server, origin, folder, caFile, ca: pems?.cert, close };
}

/** Never settles when the client goes away first: there is then nobody to answer. */
export function readBody(incoming) {
  return new Promise((resolve) => {
    const chunks = [];
    incoming.on('data', (chunk) => chunks.push(chunk));
    incoming.on('end', () => resolve(Buffer.concat(chunks).toString()));
  });
}

/** A string body goes out as it is, anything else as JSON. */
export function send(outgoing, { status = 200, body = '', headers }) {
  const text = typeof body === 'string' ? body : JSON.stringify(body);
  outgoing.writeHead(status, {
    'content-type': typeof body === 'string' ? 'text/html' : 'application/json',
    'content-length': Buffer.byteLength(text),
    ...headers,
  });
  outgoing.end(text);
}
