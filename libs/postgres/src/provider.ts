import type { Provider } from '@nestjs/common';
import { ServiceContext } from '#libs/nest';
import { required } from '#libs/runtime';
import { Database } from './database.js';
import { openDatabase, type Schema } from './open.js';

/** Provides the service's `Database`, migrated. Start-up waits for a server that is not there yet. */
export function databaseProvider(schema: Schema): Provider {
  return {
    provide: Database,
    inject: [ServiceContext],
    async useFactory(context: ServiceContext): Promise<Database> {
      const { settings, logger, lifetime } = context;
      const url = required(settings, 'databaseUrl');
      const database = await lifetime.persist('connecting to PostgreSQL', () => openDatabase(url, schema, logger));
      lifetime.onStop(() => database.orm.destroy());
      // A pooler that is switched to transaction mode later would lose the setting.
      const durable = `SELECT 1 WHERE current_setting('synchronous_commit') = 'on'`;
      context.needs('PostgreSQL', async () => (await database.query(durable)).length > 0);
      return database;
    },
  };
}
