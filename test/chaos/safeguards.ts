import { print } from '../../bench/harness/report.js';
import type { Rule } from './checks/checker.js';
import type { Random } from './random.js';
import { runFaults } from './run.js';
import type { Patch } from './system/build.js';
import type { Pace } from './trial.js';

/** A broken system is not waited for as long as a sound one. */
const PATIENCE_S = 20;

interface Safeguard {
  summary: string;
  patch: Patch;
  fault: string;
  breaks: Rule;
}

export const SAFEGUARDS: Record<string, Safeguard> = {
  markers: {
    summary: 'a delivery with a live marker is a repeat',
    patch: { file: 'services/evidence/src/admission/admit.js', from: 'return repeat;', to: ';' },
    fault: 'none',
    breaks: 'nothing is admitted twice',
  },
  verdicts: {
    summary: "a 200 waits for the commit, and not only for the broker's ack",
    patch: {
      file: 'libs/messages/src/intake/batch-sender.js',
      from: 'isStored = true',
      to: "settle(() => ({ outcome: 'admitted' }))",
    },
    fault: 'wiped-broker',
    breaks: 'nothing acknowledged is missing',
  },
  redelivery: {
    summary: 'a batch that was not committed stays in INTAKE',
    patch: { file: 'libs/jetstream/src/work-queue.js', from: 'message.nak()', to: 'message.ack()' },
    fault: 'postgres-down',
    breaks: 'nothing acknowledged is missing',
  },
  republishing: {
    summary: 'a publisher goes back to the last message that the stream still holds',
    patch: {
      file: 'services/evidence/src/publishing/resume.js',
      from: 'resumeAt(intact?.number ?? 0)',
      to: 'resumeAt(Date.now())',
    },
    fault: 'lost-tail',
    breaks: 'RUNS holds every run',
  },
  reclaiming: {
    summary: 'a follower reclaims what it has missed',
    patch: {
      file: 'libs/ledger/src/follower/follower.js',
      from: 'new Map(stored)',
      to: "new Map(await askEvidence(this.client).heads(''))",
    },
    fault: 'kill-receipts',
    breaks: 'the receipts are those of the ledger',
  },
  revisions: {
    summary: 'only a greater revision replaces a receipt',
    patch: {
      file: 'services/receipts/src/receipts/projection.js',
      from: 'excluded.revision > stored.revision',
      to: 'true',
    },
    fault: 'late-revision',
    breaks: 'no revision goes back',
  },
  uptime: {
    summary: 'data ages only by the time that a service has run',
    patch: { file: 'libs/postgres/src/uptime.js', from: 'earliestReading(this.spans, ageMs)', to: 'Infinity' },
    fault: 'clock-ahead',
    breaks: 'the receipts are those of the ledger',
  },
  order: {
    summary: 'a run waits for the one before it with the same key',
    patch: { file: 'services/dispatch/src/queue/rules.js', from: 'value === undefined ? runId', to: 'true ? runId' },
    fault: 'kill-dispatch',
    breaks: 'ordered runs stay in order',
  },
};

/** Says whether the checker missed none of them. */
export async function runWithout(names: string[], random: Random, pace: Pace): Promise<boolean> {
  let missed = 0;
  for (const name of names) {
    const { summary, patch, fault, breaks } = SAFEGUARDS[name]!;
    print(`Without ${name} (${summary}):`);
    const [result] = await runFaults([fault], random, { ...pace, short: true, patienceS: PATIENCE_S }, patch);
    const noticed = result!.trial.broken.has(breaks);
    if (!noticed) missed++;
    print(
      `${noticed ? 'As it should, the checker found' : 'MISSED: the checker did not find'} this broken: ${breaks}.\n`,
    );
  }
  return missed === 0;
}
