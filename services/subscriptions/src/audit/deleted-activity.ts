import { Injectable } from '@nestjs/common';
import { MINUTE_MS } from '#libs/model';
import { ServiceContext } from '#libs/nest';
import { Database } from '#libs/postgres';
import { Wakeup } from '#libs/runtime';
import { EventStore } from '../store/event-store.js';

const DELETE_SOME = `
  WITH deleted AS (
    DELETE FROM subscriptions.activity WHERE version = ANY (ARRAY(
      SELECT version FROM subscriptions.activity WHERE workspace_id = ANY ($1) LIMIT 5000
    )) RETURNING 1
  ) SELECT FROM deleted LIMIT 1`;

/** Removes deleted workspaces' activity. It looks again each minute, since some may still have waited in an outbox. */
@Injectable()
export class DeletedActivity {
  readonly wakeup = new Wakeup();

  constructor(database: Database, { state }: EventStore, { lifetime }: ServiceContext) {
    lifetime.loop("removing deleted workspaces' activity", async (signal) => {
      const ids = [...state.deletedWorkspaces];
      const isBusy = ids.length > 0 && (await database.query(DELETE_SOME, [ids])).length > 0;
      if (!isBusy) await this.wakeup.wait(MINUTE_MS, signal);
    });
  }
}
