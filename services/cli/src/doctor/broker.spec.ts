import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import { expect, it } from '@jest/globals';
import { checkBroker } from './broker.js';

async function findingsFor(greeting: string) {
  const server = createServer((socket) => socket.end(greeting)).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const findings = [];
  const url = `nats://user:secret@127.0.0.1:${(server.address() as AddressInfo).port}`;
  for await (const finding of checkBroker(url)) findings.push(finding);
  server.close();
  return findings;
}

it.each([
  ['2.9.10', 'warning'],
  ['2.12.15', 'warning'],
  ['2.14.0', 'ok'],
  ['2.15.1', 'ok'],
])('reports nats-server %s as %s', async (version, severity) => {
  expect(await findingsFor(`INFO {"server_id":"N","version":"${version}","proto":1}\r\n`)).toMatchObject([
    { severity, detail: expect.stringContaining(version) },
  ]);
});

it('says nothing of a server that does not greet as NATS does', async () => {
  expect(await findingsFor('HTTP/1.1 400 Bad Request\r\n')).toEqual([]);
});
