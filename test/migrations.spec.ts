import { expect, it } from '@jest/globals';
import type { QueryRunner } from 'typeorm';
import { Secret } from '#libs/model';
import { openDatabase } from '#libs/postgres';
import { createLogger, databaseRoles, serviceUrls, withLogin } from '#libs/runtime';
import { createDatabase, query } from '#test/database';

class Slow1798848000000 {
  async up(runner: QueryRunner) {
    await runner.query('CREATE TABLE receipts.made AS SELECT 1 AS n FROM pg_sleep(0.3)');
  }
  async down() {}
}

it.each(['a superuser, who makes the schema', "the service's own role"])(
  'migrates once, and fails no replica, when six start together as %s',
  async (who) => {
    const { name, url: superuser } = await createDatabase();
    let url = superuser;
    if (who.includes('own role')) {
      // As on a managed server, whose administrator is no superuser, and whose databases are closed to other roles.
      await query(
        url,
        `CREATE ROLE ${name} LOGIN CREATEROLE NOINHERIT PASSWORD 'p'; ALTER DATABASE ${name} OWNER TO ${name}; REVOKE ALL ON DATABASE ${name} FROM PUBLIC`,
      );
      for (let run = 0; run < 2; run++)
        await query(withLogin(url, { user: name, password: 'p' }), databaseRoles('seed', name));
      url = serviceUrls('seed', 'receipts', { databaseUrl: url }, name).databaseUrl!;
    }
    const logger = await createLogger('silent');
    const schema = { name: 'receipts', migrations: [Slow1798848000000] };
    const replicas = await Promise.all(Array.from({ length: 6 }, () => openDatabase(new Secret(url), schema, logger)));
    await Promise.all(replicas.map(({ orm }) => orm.destroy()));
    expect(await query(superuser, 'SELECT name FROM receipts.migrations')).toEqual([{ name: 'Slow1798848000000' }]);
  },
);
