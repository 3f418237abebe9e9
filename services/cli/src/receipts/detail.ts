import type { Attempt, Run } from '#libs/api';
import { sentInWords } from '#libs/client';
import {
  type Evidence,
  EVIDENCE_ID,
  type EvidenceId,
  reasonInWords,
  type Receipt,
  receiptIdOf,
  TRUST,
} from '#libs/model';
import { Catalog } from '../shared/catalog.js';
import type { Client } from '../shared/client.js';
import { amount, commandInWorkspace, note, print, printFacts, printJson, quoted, safe } from '../shared/output.js';
import type { Options } from '../shared/verbs.js';

/** In a few words: the result, and then why, or how the run stands. */
export function fateOf(receipt: Receipt): string {
  const tries = receipt.attempts > 1 ? ` (${receipt.attempts} attempts)` : '';
  return `${receipt.run_status ?? receipt.result}${tries}${receipt.reason ? `: ${reasonInWords(receipt)}` : ''}`;
}

/** By a receipt's id or its run's. An evidence id gives the event's first receipt. */
export async function findReceipt(client: Client, given: string): Promise<Receipt & { evidence: Evidence }> {
  const id = given.trim();
  if (EVIDENCE_ID.test(id)) return client.call('readReceipt', { receipt_id: receiptIdOf(id as EvidenceId, 0) });
  const receipt_id = id.startsWith('run_') ? (await client.call('readRun', { run_id: id })).receipt_id : id;
  return client.call('readReceipt', { receipt_id: receipt_id || '-' });
}

function printAttempt({ attempt, started_at, status, duration_ms, http_status, error, reply, sent }: Attempt): void {
  const answer = [status, http_status && `HTTP ${http_status}`, error].filter(Boolean).join(', ');
  print(`  ${attempt}. ${started_at}  ${duration_ms} ms  ${safe(answer)}`);
  if (sent) print(`     Sent\n${quoted(sentInWords(sent), '     ')}${reply ? '\n     Answered' : ''}`);
  if (reply) print(quoted(reply, '     '));
}

async function runOf(client: Client, { run_id, run_status }: Receipt): Promise<Run | null> {
  if (!run_id || run_status === 'published') return null;
  return client.call('readRun', { run_id }).catch((error: Error) => {
    note(`warning: the run's attempts cannot be read: ${error.message}`);
    return null;
  });
}

export async function showReceipt(client: Client, id: string, options: Options): Promise<void> {
  const receipt = await findReceipt(client, id);
  const [run, catalog] = await Promise.all([runOf(client, receipt), Catalog.read(client)]);
  if (options.json) return printJson({ ...receipt, run });
  const { evidence } = receipt;
  printFacts([
    ['Receipt', receipt.receipt_id],
    ['Arrived', receipt.occurred_at],
    ['Source', catalog.sourceName(receipt)],
    ['Event type', receipt.event_type && `${receipt.event_type}${evidence.type_signed ? '' : ' (not signed)'}`],
    ['Delivery', receipt.delivery_id],
    ['Evidence', evidence.evidence_id],
    ['Trust', `${evidence.trust}. ${TRUST[evidence.trust]}`],
    ['Verified as', evidence.signature_profile],
    ['Key', evidence.key_version],
    ['Body', `${amount(evidence.body_bytes, 'byte')}, SHA-256 ${evidence.body_sha256}`],
    ['Routine', catalog.routineName(receipt)],
    ['Run', receipt.run_id],
    ['Replay of', receipt.replay_of],
    ['Outcome', fateOf({ ...receipt, ...(run && { run_status: run.run_status, attempts: run.attempts }) })],
    ['Next attempt', run?.next_attempt_at],
  ]);
  const [first] = run?.history ?? [];
  if (first) print(`\nAttempts${first.attempt > 1 ? ` (those before attempt ${first.attempt} are not kept)` : ''}`);
  run?.history.forEach(printAttempt);
  note(`\nFor its body: ${commandInWorkspace(`receipts body ${receipt.receipt_id}`)}`);
}
