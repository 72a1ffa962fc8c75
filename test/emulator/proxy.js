// A forward and CONNECT proxy that reaches loopback only.
import http from 'node:http';
import net from 'node:net';
import { pipeline } from 'node:stream';
import { listen, send } from './server.js';

const LOOPBACK = ['127.0.0.1', 'localhost'];

export async function startProxy({ credentials } = {}) {
  const requests = [];
  const expected = credentials && `Basic ${Buffer.from(credentials).toString('base64')}`;

  /** Logs a request. Gives its port, or the status that refuses it. */
  function admit({ method, url, headers }, address) {
    const target = URL.canParse(address) ? new URL(address) : undefined;
    let refused;
    if (expected && headers['proxy-authorization'] !== expected) refused = 407;
    else if (!LOOPBACK.includes(target?.hostname)) refused = 403;
    requests.push({ method, url, host: target?.host, headers, refused });
    return { refused, target, port: Number(target?.port || 80) };
  }

  const { server, origin, close } = await listen((incoming, outgoing) => {
    const { refused, target, port } = admit(incoming, incoming.url);
    if (refused) return send(outgoing, { status: refused });
    const { method, headers } = incoming;
    const path = target.pathname + target.search;
    const onward = http.request({ host: '127.0.0.1', port, path, method, headers, agent: false }, (reply) => {
      pipeline(reply, outgoing.writeHead(reply.statusCode, reply.headers), () => {});
    });
    onward.on('error', () => outgoing.destroy());
    outgoing.on('close', () => onward.destroy());
    return incoming.pipe(onward);
  });

  server.on('connect', (incoming, client, head) => {
    client.on('error', () => client.destroy());
    const { refused, port } = admit(incoming, `http://${incoming.url}`);
    if (refused) {
      client.end(`HTTP/1.1 ${refused} ${http.STATUS_CODES[refused]}\r\ncontent-length: 0\r\n\r\n`);
      return;
    }
    const onward = net.connect({ host: '127.0.0.1', port, noDelay: true }, () => {
      client.write('HTTP/1.1 200 Connection Established\r\n\r\n');
      onward.write(head);
      client.pipe(onward).pipe(client);
    });
    onward.on('error', () => client.destroy());
    client.on('close', () => onward.destroy());
  });

  return { url: credentials ? origin.replace('//', `//${credentials}@`) : origin, requests, close };
}
