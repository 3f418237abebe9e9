import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import { type AddressInfo, connect } from 'node:net';
import { expect, it } from '@jest/globals';
import { readBody } from './requests.js';

/** A request whose sender wrote this and hung up before anything read the body. */
async function leftBehind(declaredBytes: number, body: string): Promise<IncomingMessage> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  connect((server.address() as AddressInfo).port, '127.0.0.1')
    .resume()
    .end(`POST / HTTP/1.1\r\nhost: a\r\ncontent-length: ${declaredBytes}\r\n\r\n${body}`);
  const [request] = (await once(server, 'request')) as [IncomingMessage];
  await new Promise((resolve) => request.socket.once('close', resolve));
  server.close();
  return request;
}

it.each(['hello', ''])('reads the whole body "%s" after its sender has gone', async (body) => {
  expect(await readBody(await leftBehind(body.length, body), 5)).toEqual(Buffer.from(body));
});

it('gives no part of a body that was cut short', async () => {
  expect(await readBody(await leftBehind(5, 'hel'), 5)).toBe('aborted');
});

it('gives no body that is past the limit, though all of it has arrived', async () => {
  expect(await readBody(await leftBehind(6, 'hello!'), 5)).not.toBeInstanceOf(Buffer);
});
