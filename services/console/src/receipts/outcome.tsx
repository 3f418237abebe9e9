import type { ReactNode } from 'react';
import type { Receipt } from '#libs/model';
import { formatCount } from '../ui/format.js';
import { Badge } from '../ui/text.js';
import { RUN_TONES, whyIgnored } from './words.js';

export function Status({
  receipt: { result, run_status },
}: {
  receipt: Pick<Receipt, 'result' | 'run_status'>;
}): ReactNode {
  return <Badge tone={run_status ? RUN_TONES[run_status] : 'plain'}>{run_status ?? result}</Badge>;
}

/** Tells an event that Hookwell made as a test from one that a sender sent. */
export function TestMark({ test }: { test?: boolean }): ReactNode {
  return (
    test && (
      <>
        <Badge tone="info">test</Badge>{' '}
      </>
    )
  );
}

/** What there is to say beside the status. */
export function remarkOn(receipt: Receipt): string {
  if (receipt.result === 'ignored') return whyIgnored(receipt);
  if (receipt.result === 'recorded') return 'the source had no routine';
  return [receipt.replay_of && 'replay', receipt.attempts > 1 && formatCount(receipt.attempts, 'attempt')]
    .filter(Boolean)
    .join(', ');
}
