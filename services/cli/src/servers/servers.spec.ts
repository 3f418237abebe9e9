import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, afterEach, describe, expect, it } from '@jest/globals';
import { connect } from 'nats';
import pg from 'pg';
import { eventually } from '#test/eventually';
import { startNats } from './nats.js';
import { freePort } from './ports.js';
import { startPostgres } from './postgres.js';
import type { PrivateServer } from './server.js';

// Like root's home, this folder is closed to other users.
const scratch = mkdtempSync(join(tmpdir(), 'hookwell servers '));
const running: PrivateServer[] = [];

async function started(starting: Promise<PrivateServer>) {
  const server = await starting;
  running.push(server);
  return server;
}

async function query(server: PrivateServer, sql: string) {
  const client = new pg.Client(server.url);
  await client.connect();
  return (await client.query(sql).finally(() => client.end())).rows;
}

function connectTo(server: PrivateServer) {
  const { host, username, password } = new URL(server.url);
  return connect({ servers: host, user: username, pass: password });
}

afterEach(() => Promise.all(running.splice(0).map((server) => server.stop())));
afterAll(() => rmSync(scratch, { recursive: true }));

it.each([
  ['PostgreSQL', startPostgres],
  ['nats-server', startNats],
])('%s answers its supervisor unless it is frozen, and can then still be ended', async (name, start) => {
  const server = await started(start({ dir: join(scratch, name) }));
  expect(await server.answers(AbortSignal.timeout(20_000))).toBe(true);
  process.kill(server.pid, 'SIGSTOP');
  await eventually(async () => expect(await server.answers(AbortSignal.timeout(200))).toBe(false));
  await server.kill();
  await server.exited;
});

describe('a private PostgreSQL', () => {
  it('keeps its data and its URL through a kill -9, on a socket in a closed folder with a space', async () => {
    const dir = join(scratch, 'pg');
    const first = await started(startPostgres({ dir }));
    await query(first, 'CREATE TABLE kept AS SELECT 7 AS n');
    process.kill(first.pid, 'SIGKILL');
    await first.exited;

    const second = await started(startPostgres({ dir }));
    expect(second.url).toBe(first.url);
    const sql = `SELECT n, current_setting('fsync') AS fsync, inet_server_port() AS port FROM kept`;
    expect(await query(second, sql)).toEqual([{ n: 7, fsync: 'on', port: null }]);
    await expect(startPostgres({ dir })).rejects.toThrow(/is in use by process/);
  });

  it('listens on loopback, behind its password, when the path is too long for a socket', async () => {
    const server = await started(startPostgres({ dir: join(scratch, 'long'.repeat(30)) }));
    expect(await query(server, 'SELECT host(inet_server_addr())')).toEqual([{ host: '127.0.0.1' }]);
    const url = server.url.replace(/:\w+@/, ':wrong@');
    await expect(query({ ...server, url }, 'SELECT 1')).rejects.toThrow(/password authentication failed/);
  });

  it('names the way forward for a folder of another major version', async () => {
    const dir = join(scratch, 'old');
    mkdirSync(join(dir, 'data'), { recursive: true });
    writeFileSync(join(dir, 'data/PG_VERSION'), '9.1\n');
    await expect(startPostgres({ dir })).rejects.toThrow(
      /made by PostgreSQL 9\.1.*Install PostgreSQL 9\.1.*hookwell restore/s,
    );
  });
});

describe('a private nats-server', () => {
  it('keeps its streams and its URL through a kill -9', async () => {
    const dir = join(scratch, 'nats');
    const first = await started(startNats({ dir }));
    const writer = await connectTo(first);
    expect(writer.info?.max_payload).toBe(8 * 1024 * 1024);
    await (await writer.jetstreamManager()).streams.add({ name: 'KEPT', subjects: ['kept'], max_bytes: 4e9 });
    await writer.jetstream().publish('kept', 'seven');
    await writer.close();
    process.kill(first.pid, 'SIGKILL');
    await first.exited;

    const second = await started(startNats({ dir }));
    expect(second.url).toBe(first.url);
    const reader = await connectTo(second);
    const message = await (await reader.jetstreamManager()).streams.getMessage('KEPT', { seq: 1 });
    await reader.close();
    expect(message.string()).toBe('seven');
    await expect(connect({ servers: new URL(second.url).host })).rejects.toThrow(/Authorization/i);
  });

  it('refuses a port that is taken, and moves when its last port is', async () => {
    const dir = join(scratch, 'ports');
    const port = await freePort();
    await (await startNats({ dir, port })).stop();
    const squatter = createServer().listen(port, '127.0.0.1');
    try {
      await expect(startNats({ dir, port })).rejects.toThrow(`Port ${port} is taken`);
      expect(new URL((await started(startNats({ dir }))).url).port).not.toBe(String(port));
    } finally {
      squatter.close();
    }
  });

  it('leaves alone a stranger that has the id in a stale file', async () => {
    const dir = join(scratch, 'stale');
    mkdirSync(join(dir, 'lock'), { recursive: true });
    for (const file of ['server.pid', `lock/${process.ppid}`])
      writeFileSync(join(dir, file), `${process.ppid}\nlong ago\n`);
    await started(startNats({ dir }));
    expect(process.kill(process.ppid, 0)).toBe(true);
  });
});
