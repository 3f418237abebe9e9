import { readFileSync } from 'node:fs';
import { AckPolicy, type NatsConnection } from 'nats';
import { type LedgerEntry, parseEntry } from '#libs/ledger';
import type { Receipt } from '#libs/model';
import type { System } from '../system/system.js';
import type { SentEvent } from '../traffic/senders.js';
import { CANARY } from '../traffic/source.js';
import { type Received, received } from '../traffic/subscriber.js';
import type { Attempt } from '../traffic/target.js';
import type { Traffic } from '../traffic/traffic.js';

/** What was sent and answered, and all that came of it. */
export interface History {
  events: SentEvent[];
  routineIds: Traffic['routineIds'];
  subscriptionsMade: string[];
  ledger: LedgerEntry[];
  receipts: Receipt[];
  /** What each stream holds now. Absent where the stream is too small to hold everything. */
  streams?: Record<'audit' | 'runs', Received[]>;
  subscribers: Record<'audit' | 'runs', Received[]>;
  targets: Record<'keyed' | 'serial', Attempt[]>;
  /** What was seen to go wrong as it happened. */
  disobeyed: string[];
  wentBack: string[];
  crashed: string[];
  logs: string;
  secrets: string[];
}

async function stored(nats: NatsConnection, stream: string, filter_subject: string): Promise<Received[]> {
  const config = { filter_subject, ack_policy: AckPolicy.None, mem_storage: true };
  const { name, num_pending } = await (await nats.jetstreamManager()).consumers.add(stream, config);
  const consumer = await nats.jetstream().consumers.get(stream, name);
  const messages: Received[] = [];
  for (let before = -1; before < messages.length && messages.length < num_pending;) {
    before = messages.length;
    const page = await consumer.fetch({ max_messages: Math.min(num_pending - before, 1000), expires: 3000 });
    for await (const message of page) messages.push(received(message));
  }
  await consumer.delete();
  return messages;
}

export async function readLedger(system: System, workspaceId: string): Promise<LedgerEntry[]> {
  const { rows } = await system.database.query<{ entries: string }>(
    'SELECT entries FROM evidence.segments WHERE workspace_id = $1 ORDER BY last_position',
    [workspaceId],
  );
  return rows.flatMap(({ entries }) => entries.split('\n').map(parseEntry));
}

export async function readHistory(system: System, traffic: Traffic, streamsAreWhole: boolean): Promise<History> {
  const { source, senders, administrator, reader, targets } = traffic;
  const { workspaceId } = source;
  return {
    events: senders.events,
    routineIds: traffic.routineIds,
    subscriptionsMade: administrator.made,
    ledger: await readLedger(system, workspaceId),
    receipts: await reader.all(),
    streams: streamsAreWhole
      ? {
          audit: await stored(system.nats, 'HOOKWELL_AUDIT', `hookwell.audit.${workspaceId}.>`),
          runs: await stored(system.nats, 'HOOKWELL_RUNS', `hookwell.runs.${workspaceId}.*`),
        }
      : undefined,
    subscribers: { audit: traffic.audit.messages, runs: traffic.runs.messages },
    targets: { keyed: targets.keyed.attempts, serial: targets.serial.attempts },
    disobeyed: administrator.disobeyed,
    wentBack: reader.wentBack,
    crashed: system.replicas.flatMap(({ service, crashes }) => (crashes > 0 ? service : [])),
    logs: system.replicas.map(({ launch }) => readFileSync(launch.logFile, 'utf8')).join(''),
    secrets: [CANARY, source.subscribed.signingSecret],
  };
}
