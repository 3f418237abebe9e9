import { type Evidence, type Receipt, scalarJson as json } from '#libs/model';
import type { UnchainedEvent } from './events.js';

function optional(name: string, value: string | undefined): string {
  return value === undefined ? '' : `,"${name}":${json(value)}`;
}

/** The members that a receipt has from its evidence. */
interface Shared {
  id: string;
  time: string;
  source: string;
  labels: string;
}

function evidenceJson(evidence: Evidence, { id, time, source, labels }: Shared): string {
  return (
    `{"evidence_id":${id},${source},"routine_id":${json(evidence.routine_id)},${labels},` +
    `"type_signed":${json(evidence.type_signed)},"received_at":${time},"body_sha256":${json(evidence.body_sha256)},` +
    `"body_bytes":${json(evidence.body_bytes)},"signature_profile":${json(evidence.signature_profile)},` +
    `"key_version":${json(evidence.key_version)},"trust":${json(evidence.trust)}}`
  );
}

function receiptJson(receipt: Receipt, { id, time, source, labels }: Shared): string {
  return (
    `{"receipt_id":${json(receipt.receipt_id)},"revision":${json(receipt.revision)},"occurred_at":${time},` +
    `"evidence_id":${id},${labels},${source},"routine_id":${json(receipt.routine_id)},"result":${json(receipt.result)},` +
    `"reason":${json(receipt.reason)}${optional('failed_filter', receipt.failed_filter)},"run_id":${json(receipt.run_id)},` +
    `"run_status":${json(receipt.run_status)},"attempts":${json(receipt.attempts)}${optional('replay_of', receipt.replay_of)}}`
  );
}

function dataJson(event: UnchainedEvent): string {
  if (event.type === 'hookwell.config') return JSON.stringify(event.data);
  const { evidence } = event.data;
  const shared = {
    id: json(evidence.evidence_id),
    time: json(evidence.received_at),
    source: `"connection_id":${json(evidence.connection_id)},"subscription_id":${json(evidence.subscription_id)}`,
    labels: `"delivery_id":${json(evidence.delivery_id)},"event_type":${json(evidence.event_type)}`,
  };
  const start = `{"evidence":${evidenceJson(evidence, shared)}`;
  if (event.type === 'hookwell.receipt') return `${start},"receipt":${receiptJson(event.data.receipt, shared)}}`;
  return `${start},"receipts":[${event.data.receipts.map((receipt) => receiptJson(receipt, shared)).join(',')}]}`;
}

/** An entry's JSON, up to where its hash follows. */
export function unhashedText(event: UnchainedEvent): string {
  return (
    `{"specversion":"1.0","id":${json(event.id)},"source":${json(event.source)},"type":"${event.type}",` +
    `"subject":${json(event.subject)},"time":${json(event.time)},"sequence":"${event.sequence}",` +
    `"data":${dataJson(event)},"dataversion":1`
  );
}
