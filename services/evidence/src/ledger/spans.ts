import { setImmediate } from 'node:timers/promises';
import { Inject, Injectable } from '@nestjs/common';
import { Bodies } from '#libs/bodies';
import { LEDGER_COMMITTED, type LedgerEntry, receiptsOf, runsSubject } from '#libs/ledger';
import type { Evidence, Receipt } from '#libs/model';
import { ServiceContext } from '#libs/nest';
import { readTracedEvents, type Step, type StoredEvent, Tracer } from '#libs/tracing';

function arrivalStep(workspaceId: string, evidence: Evidence, receipts: Receipt[], committedAtMs: number): Step {
  return {
    name: 'receive',
    kind: evidence.trust === 'internal' ? 'internal' : 'server',
    startMs: Date.parse(evidence.received_at),
    endMs: committedAtMs,
    attributes: {
      'hookwell.workspace_id': workspaceId,
      'hookwell.connection_id': evidence.connection_id,
      'hookwell.routine_id': evidence.routine_id,
      'hookwell.evidence_id': evidence.evidence_id,
      'hookwell.delivery_id': evidence.delivery_id,
      'hookwell.event_type': evidence.event_type,
      'hookwell.body_bytes': evidence.body_bytes,
      'hookwell.runs': receipts.filter(({ run_id }) => run_id !== null).length,
    },
  };
}

/** Its key is the run's id, as in the `traceparent` of the run's message. */
function publishStep(workspaceId: string, { run_id, routine_id, replay_of }: Receipt, committedAtMs: number): Step {
  return {
    name: 'publish',
    kind: 'producer',
    key: run_id!,
    startMs: committedAtMs,
    endMs: committedAtMs,
    attributes: {
      'hookwell.workspace_id': workspaceId,
      'hookwell.routine_id': routine_id,
      'hookwell.run_id': run_id,
      'hookwell.replay_of': replay_of,
      'messaging.system': 'nats',
      'messaging.destination.name': runsSubject(workspaceId, routine_id!),
    },
  };
}

function stepsOf({ workspaceId, event }: LedgerEntry, committedAtMs: number): Step[] {
  const receipts = receiptsOf(event);
  const steps = receipts
    .filter(({ run_status }) => run_status === 'published')
    .map((receipt) => publishStep(workspaceId, receipt, committedAtMs));
  if (event.type === 'hookwell.evidence')
    steps.unshift(arrivalStep(workspaceId, event.data.evidence, receipts, committedAtMs));
  return steps;
}

/** Traces each event's arrival and its stream runs from the commit, which every entry passes once, and after it. */
@Injectable()
export class LedgerSpans {
  constructor(
    private readonly bodies: Bodies,
    @Inject(Tracer) tracer: Tracer | null,
    { neighbours, logger }: ServiceContext,
  ) {
    if (!tracer) return;
    neighbours.events.on(LEDGER_COMMITTED, (entries: LedgerEntry[]) => {
      this.trace(tracer, entries).catch((err: unknown) => logger.debug({ err }, 'a commit could not be traced'));
    });
  }

  private async trace(tracer: Tracer, entries: readonly LedgerEntry[]): Promise<void> {
    const committedAtMs = Date.now();
    // The senders' answers are written to the broker first.
    await setImmediate();
    const events: (StoredEvent & { steps: Step[] })[] = [];
    for (const entry of entries) {
      const { workspaceId, event } = entry;
      if (event.type === 'hookwell.config') continue;
      const { evidence_id: evidenceId, body_bytes: bodyBytes } = event.data.evidence;
      const steps = stepsOf(entry, committedAtMs);
      if (steps.length > 0) events.push({ workspaceId, evidenceId, bodyBytes, steps });
    }
    const traced = await readTracedEvents(this.bodies, events);
    for (const [index, { steps }] of events.entries()) for (const step of steps) tracer.record(traced[index]!, step);
  }
}
