import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from '@jest/globals';
import { Secret } from '#libs/model';
import { openDatabase } from '#libs/postgres';
import { createLogger } from '#libs/runtime';
import { createDatabase, query } from '#test/database';
import { STORED_DATA } from '#test/stored-data';
import { schema } from '../schema.js';

const read = (file: string) => readFileSync(join(STORED_DATA, file), 'utf8');

it("turns the first release's unsent events into their facts, in order", async () => {
  const { url } = await createDatabase();
  const { workspaceId, answers } = JSON.parse(read('facts.json'));
  await query(url, read('database.sql'));
  await query(
    url,
    'INSERT INTO subscriptions.outbox SELECT version FROM subscriptions.events WHERE workspace_id = $1',
    [workspaceId],
  );
  await (await openDatabase(new Secret(url), schema, await createLogger('silent'))).orm.destroy();
  const rows = await query(url, 'SELECT fact FROM subscriptions.outbox ORDER BY number');
  const expected = answers.audit.audit_events
    .toReversed()
    .map((event) => ({ kind: 'config', workspace_id: workspaceId, event }));
  // Other migrations may add events of their own after them.
  expect(rows.slice(0, expected.length).map(({ fact }) => JSON.parse(fact))).toMatchObject(expected);
});
