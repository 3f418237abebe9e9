import { reasonInWords, type Receipt, type RunStatus } from '#libs/model';
import { visible } from '../ui/format.js';
import type { Tone } from '../ui/text.js';

export const RUN_TONES: Record<RunStatus, Tone> = {
  published: 'good',
  succeeded: 'good',
  queued: 'info',
  running: 'info',
  retrying: 'warn',
  failed: 'bad',
  cancelled: 'plain',
};

export function whyIgnored(receipt: Pick<Receipt, 'reason' | 'failed_filter'>): string {
  return visible(reasonInWords(receipt));
}
