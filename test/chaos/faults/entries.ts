import { hash } from 'node:crypto';
import { type DeliveryFact, encodeFrame, INTAKE_SUBJECT, type ProgressFact } from '#libs/messages';
import { newStem } from '#libs/model';
import { readLedger } from '../checks/history.js';
import type { Fault, Trial } from '../trial.js';

const BODY = Buffer.from('{}');

/** Puts facts on INTAKE as a service would, and gives the message's hash. */
async function submit({ system }: Trial, facts: unknown[]): Promise<string> {
  const texts = facts.map((fact) => JSON.stringify(fact));
  const bodies = facts.map(() => BODY);
  const frame = encodeFrame(newStem(Date.now()), '_INBOX.nobody', texts, bodies);
  await system.nats.jetstream().publish(INTAKE_SUBJECT, frame);
  return hash('sha256', frame);
}

function soundFact({ traffic: { source } }: Trial, delivery_id: string): DeliveryFact {
  return {
    kind: 'delivery',
    workspace_id: source.workspaceId,
    source: { ...source.subscribed.at, routine_id: null },
    delivery_id,
    event_type: 'push',
    type_signed: false,
    body_sha256: hash('sha256', BODY),
    body_bytes: BODY.length,
    signature_profile: 'github_sha256',
    key_version: 'k1',
    trust: 'signed',
    identities: [delivery_id],
    matches: [],
    keep_body: true,
    content_type: null,
    headers: {},
  };
}

/** Each would stop a different reader of the ledger. */
function unsoundFacts(trial: Trial): unknown[] {
  const { stream, keyed } = trial.traffic.routineIds;
  const run = (routine_id: string, run_status: string): object[] => [
    { routine_id, result: 'started', reason: null, run_status },
  ];
  const flaws = [
    { workspace_id: 'ws with spaces' },
    { event_type: 7, matches: run(stream, 'published') },
    { body_bytes: 1e40, matches: run(keyed, 'queued') },
    { source: { connection_id: 'conn_a', subscription_id: '\0', routine_id: null } },
    { kind: 'from a later version' },
  ];
  return [null, ...flaws.map((flaw, index) => ({ ...soundFact(trial, `unsound-${index}`), ...flaw }))];
}

export const entryFaults: Record<string, Fault> = {
  'bad-entries': {
    summary: 'INTAKE gets a message that cannot be read, and facts that cannot be processed beside a sound one',
    async strike(trial) {
      const { system, traffic } = trial;
      const unsound = unsoundFacts(trial);
      const neighbour = `neighbour-${traffic.senders.events.length}`;
      await system.nats.jetstream().publish(INTAKE_SUBJECT, neighbour);
      const mixed = await submit(trial, [...unsound, soundFact(trial, neighbour)]);
      await trial.until('the sound fact has a receipt', () => traffic.reader.has(neighbour));
      await trial.until('both messages are reported', async () => {
        const { set_aside } = await system.api(system.live('receipts')[0]!, '').call('listSetAside', {});
        const named = new Map(set_aside.map(({ sha256, facts }) => [sha256, facts.length]));
        return named.get(mixed) === unsound.length && named.get(hash('sha256', neighbour)) === 0;
      });
    },
  },

  'late-revision': {
    summary: "a receipt's older revision reaches the ledger after a newer one, as a delayed message can",
    async strike(trial) {
      const { system, traffic } = trial;
      const workspace_id = traffic.source.workspaceId;
      let late: ProgressFact | undefined;
      await trial.until('a run has ended', async () => {
        const last = (await readLedger(system, workspace_id)).findLast(
          ({ event }) =>
            event.type === 'hookwell.receipt' &&
            event.data.receipt.run_status === 'succeeded' &&
            traffic.reader.hasSeen(event.data.receipt),
        )?.event;
        if (last?.type !== 'hookwell.receipt') return false;
        const { evidence, receipt } = last.data;
        const run = {
          run_id: receipt.run_id!,
          routine_id: receipt.routine_id!,
          replay_of: null,
          expired: null,
          evidence,
        };
        late = {
          kind: 'progress',
          workspace_id,
          id: 'late',
          runs: [{ ...run, status: 'queued', revision: 1, attempts: 0 }],
        };
        return true;
      });
      await submit(trial, [late]);
    },
  },
};
