import { hash } from 'node:crypto';
import { SOURCE_PREFIX, type UnchainedEvent } from '#libs/ledger';
import { type Batch, evidenceOfRun, type Fact, receiptOfRun, recordsOf } from '#libs/messages';
import { type EvidenceId, evidenceIdAt, ONE_TIME_PREFIX, scalarJson, sourceKey, timeOfStem } from '#libs/model';
import { isSound } from './soundness.js';

/** A fact, made ready for the ledger but for its position. */
export interface Candidate {
  workspaceId: string;
  /** What its markers will name. Only a delivery's is shown to users. */
  evidenceId: EvidenceId;
  arrivedAtMs: number;
  markerKeys: string[];
  /** The first marker is a one-time token. */
  hasToken: boolean;
  keepBody: boolean;
  /** A delivery's `sourceKey`, and empty for any other fact. */
  source: string;
  /** An expired key verified it. */
  held: boolean;
  /** All of them are appended, or none. */
  events: UnchainedEvent[];
}

/** JSON keeps apart what UTF-8 would merge, such as two halves of surrogate pairs. The other two parts need no escapes. */
function markerKey(workspaceId: string, source: string, identity: string): string {
  return hash('sha256', `["${workspaceId}","${source}",${scalarJson(identity)}]`).slice(0, 32);
}

function eventsOf(fact: Fact, evidenceId: EvidenceId, time: string): UnchainedEvent[] {
  const [specversion, source, sequence] = ['1.0', SOURCE_PREFIX + fact.workspace_id, ''] as const;
  switch (fact.kind) {
    case 'delivery': {
      const data = recordsOf(fact, evidenceId);
      const subject = data.evidence.routine_id ?? data.evidence.connection_id;
      return [{ specversion, id: evidenceId, source, type: 'hookwell.evidence', subject, time, sequence, data }];
    }
    case 'progress':
      return fact.runs.map((run) => {
        const evidence = evidenceOfRun(run);
        const data = { evidence, receipt: receiptOfRun(run, evidence) };
        const id = `${data.receipt.receipt_id}-${run.revision}`;
        return { specversion, id, source, type: 'hookwell.receipt', subject: run.routine_id, time, sequence, data };
      });
    case 'config': {
      const data = fact.event;
      const { audit_event_id: id, action: subject } = data;
      return [{ specversion, id, source, type: 'hookwell.config', subject, time: data.occurred_at, sequence, data }];
    }
  }
}

function identitiesOf(fact: Fact, [first]: UnchainedEvent[]): string[] {
  if (fact.kind === 'progress') return [fact.id];
  return fact.kind === 'delivery' && fact.identities.length > 0 ? [...new Set(fact.identities)] : [first!.id];
}

function candidateOf(fact: Fact, evidenceId: EvidenceId, arrivedAtMs: number, time: string): Candidate | undefined {
  const events = eventsOf(fact, evidenceId, time);
  if (events.length === 0 || !events.every((event) => isSound(fact.workspace_id, event))) return undefined;
  const isDelivery = fact.kind === 'delivery';
  const identities = identitiesOf(fact, events);
  const source = isDelivery ? sourceKey(fact.source) : '';
  const markerKeys = identities.map((identity) => markerKey(fact.workspace_id, source, identity));
  return {
    workspaceId: fact.workspace_id,
    evidenceId,
    arrivedAtMs,
    markerKeys,
    hasToken: identities[0]!.startsWith(ONE_TIME_PREFIX),
    keepBody: isDelivery && fact.keep_body,
    source,
    held: isDelivery && fact.held === true,
    events,
  };
}

/** One for each of the batch's facts: undefined where a fact cannot be processed. */
export function candidatesOf(batch: Pick<Batch, 'id' | 'facts'>): (Candidate | undefined)[] {
  const arrivedAtMs = timeOfStem(batch.id);
  const time = new Date(arrivedAtMs).toISOString();
  return batch.facts.map((fact, index) => {
    try {
      return candidateOf(fact!, evidenceIdAt(batch.id, index), arrivedAtMs, time);
    } catch {
      return undefined;
    }
  });
}
