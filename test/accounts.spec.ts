import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import type { NatsConnection } from 'nats';
import { databaseRoles, inboxPrefixOf, SERVICES } from '#libs/runtime';
import { query } from '#test/database';
import { eventually } from '#test/eventually';
import { connectTo, isRefused } from '#test/nats';
import { useStack } from '#test/stack';
import { runMessages } from '#test/streams';
import { newWorkspace } from '#test/workspace';

const stack = useStack();

it('signs each service in to both servers under its own name', async () => {
  const sessions = await stack.sql(
    `SELECT DISTINCT application_name AS application, usename AS role FROM pg_stat_activity
     WHERE datname = current_database() AND application_name LIKE 'hookwell-%'`,
  );
  expect(sessions.length).toBeGreaterThanOrEqual(3);
  for (const { application, role } of sessions)
    expect(role).toBe(application.replace('hookwell-', `${stack.database.name}_`));
});

describe.each(['subscriptions', 'receipts'] as const)("the control plane's %s", (service) => {
  let nats: NatsConnection;
  beforeAll(async () => {
    nats = await connectTo(stack.urlsOf(service).natsUrl!, { inboxPrefix: inboxPrefixOf(service) });
  });
  afterAll(() => nats.close());

  it("is refused every one of the data plane's tables by PostgreSQL", async () => {
    const tables = await stack.sql(
      `SELECT schemaname || '.' || tablename AS name FROM pg_tables WHERE schemaname IN ('evidence', 'dispatch')`,
    );
    expect(tables).toContainEqual({ name: 'evidence.bodies' });
    for (const { name } of tables) {
      await expect(query(stack.urlsOf(service).databaseUrl!, `TABLE ${name}`)).rejects.toMatchObject({ code: '42501' });
    }
  });

  it('is refused each way of reading a stream that holds bodies by NATS', async () => {
    const streams = await (await stack.nats.jetstreamManager()).streams.names().next();
    const closed = streams.filter((name) => !['HOOKWELL_AUDIT', 'KV_HOOKWELL_CONFIG'].includes(name));
    expect(closed).toEqual(expect.arrayContaining(['HOOKWELL_INTAKE', 'HOOKWELL_RUNS']));
    const calls = closed.flatMap((stream) => [
      `STREAM.MSG.GET.${stream}`,
      `DIRECT.GET.${stream}`,
      `STREAM.SNAPSHOT.${stream}`,
      `CONSUMER.CREATE.${stream}`,
      `CONSUMER.CREATE.${stream}.mine`,
      `CONSUMER.DURABLE.CREATE.${stream}.mine`,
      `CONSUMER.MSG.NEXT.${stream}.evidence`,
    ]);
    for (const call of [...calls, 'STREAM.CREATE.COPY', 'STREAM.UPDATE.KV_HOOKWELL_CONFIG'])
      expect([call, await isRefused(nats, `$JS.API.${call}`)]).toEqual([call, true]);
    expect(await isRefused(nats, '$JS.API.STREAM.INFO.HOOKWELL_AUDIT')).toBe(false);
    expect(await isRefused(nats, 'hookwell.runs.ws_default.rtn_1')).toBe(true);
  });

  it('hears no body in passing, whatever it subscribes to', async () => {
    const heard: string[] = [];
    const inboxes = SERVICES.map((name) => `${inboxPrefixOf(name)}.>`);
    for (const subject of [
      '>',
      '*.*',
      'hookwell.>',
      'hookwell.*',
      'hookwell.intake',
      'hookwell.runs.>',
      '_INBOX.>',
      ...inboxes,
    ])
      for (const queue of [undefined, 'listeners'])
        nats.subscribe(subject, {
          queue,
          callback: (error, message) => void heard.push(error ? '' : message.string()),
        });
    await nats.flush();

    const workspace = await newWorkspace(stack);
    const source = await workspace.subscribe();
    await source.routine();
    const { body, deliveryId } = await source.deliver();
    await runMessages(stack.nats, workspace.id, 1);
    await eventually(() => expect(heard.join()).toContain(deliveryId));
    await nats.flush();
    expect(heard.join()).not.toContain(body.toString());
  });
});

it('lets dispatch store a key beside those of the bodies', async () => {
  const [{ may }] = await query(
    stack.urlsOf('dispatch').databaseUrl!,
    `SELECT array_agg(tablename::text) AS may FROM pg_tables
     WHERE schemaname = 'evidence' AND has_table_privilege(schemaname || '.' || tablename, 'INSERT, UPDATE, DELETE')`,
  );
  expect(may).toEqual(['body_keys']);
});

it('hands a table that a superuser restored to its service', async () => {
  await stack.sql('CREATE TABLE evidence.restored (id serial)');
  await stack.sql(databaseRoles(stack.seed, stack.database.name));
  await query(stack.urlsOf('evidence').databaseUrl!, 'INSERT INTO evidence.restored DEFAULT VALUES');
  const asDispatch = (text: string) => query(stack.urlsOf('dispatch').databaseUrl!, text);
  expect(await asDispatch('TABLE evidence.restored')).toEqual([{ id: 1 }]);
  await expect(asDispatch('DELETE FROM evidence.heads')).rejects.toMatchObject({ code: '42501' });
});

it('denies the services nothing that they need', () => {
  expect(stack.logs.filter((line) => /"level":(50|"error")/.test(line))).toEqual([]);
});
