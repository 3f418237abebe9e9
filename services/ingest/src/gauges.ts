import { Injectable } from '@nestjs/common';
import { keyExpiryMs } from '#libs/api';
import { type Configuration, Snapshot } from '#libs/config';
import type { StreamState } from '#libs/jetstream';
import { BulkIntake, Intake } from '#libs/messages';
import { ServiceContext } from '#libs/nest';

/** For each subscription whose key can expire, the seconds until it does. */
function keyLives({ workspaces }: Configuration, nowMs: number): number[] {
  return [...workspaces.values()]
    .flatMap(({ connections, subscriptions }) =>
      [...subscriptions.values()].map(({ connection_id, current_key }) => {
        const connection = connections.get(connection_id);
        return connection ? keyExpiryMs(connection, current_key.not_after_ms) : Infinity;
      }),
    )
    .filter(Number.isFinite)
    .map((endMs) => (endMs - nowMs) / 1000);
}

/** Ingest reports these because it needs only the broker, and INTAKE fills while the database is down. */
@Injectable()
export class Gauges {
  constructor(intake: Intake, bulk: BulkIntake, snapshot: Snapshot, { metrics, settings }: ServiceContext) {
    const queues = (): Promise<[StreamState, StreamState]> => Promise.all([intake.stream.state(), bulk.stream.state()]);
    metrics.gauge('hookwell_intake_batches', async () =>
      (await queues()).reduce((sum, { messages }) => sum + messages, 0),
    );
    metrics.gauge(
      'hookwell_intake_fill_ratio',
      async () => Math.max(...(await queues()).map(({ bytes }) => bytes)) / settings.intakeMaxBytes,
    );

    const lives = (): number[] | undefined => snapshot.current && keyLives(snapshot.current, Date.now());
    metrics.gauge('hookwell_expired_keys', () => lives()?.filter((seconds) => seconds <= 0).length);
    metrics.gauge('hookwell_next_key_expiry_seconds', () =>
      lives()
        ?.filter((seconds) => seconds > 0)
        .sort((a, b) => a - b)
        .at(0),
    );
  }
}
