import { once } from 'node:events';
import { createServer } from 'node:http';
import { type AddressInfo, connect } from 'node:net';
import { text } from 'node:stream/consumers';
import { afterEach, expect, it } from '@jest/globals';
import { limitConnections } from './connections.js';

const WHOLE = 'GET / HTTP/1.1\r\nhost: a\r\nconnection: close\r\n\r\n';
const UNFINISHED = 'POST / HTTP/1.1\r\nhost: a\r\ncontent-length: 9\r\n\r\n';
const TOLD_TO_RETRY = /^HTTP\/1.1 503 .*retry-after: 1/s;

let server;
afterEach(() => server.close().closeAllConnections());

async function listen(max: number, bodyTimeoutMs?: number) {
  server = createServer();
  const endStalled = limitConnections(server, max, bodyTimeoutMs);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const open = () => connect((server.address() as AddressInfo).port, '127.0.0.1');
  async function send(request: string) {
    const socket = open();
    socket.write(request);
    const [, response] = await once(server, 'request');
    return { response, answer: text(socket).catch(() => '') };
  }
  return { open, send, endStalled };
}

it('gives a newcomer the place of a stalled upload, not of an older request that is being worked on', async () => {
  const { send } = await listen(2);
  const working = await send(WHOLE);
  const stalled = await send(UNFINISHED);
  const newcomer = await send(WHOLE);

  expect(await stalled.answer).toMatch(TOLD_TO_RETRY);
  for (const { response, answer } of [working, newcomer]) {
    response.end();
    expect(await answer).toMatch(/^HTTP\/1.1 200/);
  }
});

it('tells a newcomer to retry while every connection is being worked on', async () => {
  const { open, send } = await listen(1);
  await send(WHOLE);
  expect(await text(open())).toMatch(TOLD_TO_RETRY);
});

it('answers 408 to a body that stalls, and gives an older one more time for what it has sent', async () => {
  const { open, send } = await listen(2, 1000);
  const large = open();
  large.write('POST / HTTP/1.1\r\nhost: a\r\ncontent-length: 100000000\r\n\r\n');
  const [request] = await once(server, 'request');
  request.resume();
  const sending = setInterval(() => large.write(Buffer.alloc(2 ** 20)), 100);

  const answer = await (await send(UNFINISHED)).answer.finally(() => clearInterval(sending));

  expect(answer).toMatch(/^HTTP\/1.1 408/);
  expect(request.socket.destroyed).toBe(false);
  large.destroy();
});

it('at a stop, ends a stalled upload, and waits for one that is arriving and for a request that is being worked on', async () => {
  const { open, send, endStalled } = await listen(3);
  const [working, stalled, arriving] = [await send(WHOLE), await send(UNFINISHED), open()];
  arriving.write(UNFINISHED);
  const [request] = await once(server, 'request');

  endStalled();
  arriving.write('a');
  await once(request, 'data');
  endStalled();

  expect(await stalled.answer).toMatch(TOLD_TO_RETRY);
  expect([request.socket.destroyed, working.response.socket.destroyed]).toEqual([false, false]);
  arriving.destroy();
});
