import { soonToExpire } from '#libs/jetstream';
import { MINUTE_MS } from '#libs/model';
import { ERASED_PER_STEP } from './deleted-routines.js';
import type { StreamWriter } from './writer.js';

const BEFORE_EXPIRY_MS = 10 * MINUTE_MS;

/**
 * Overwrites some of the messages that the stream is about to drop for their age. The server would leave their bytes in
 * its file, out of an erasure's reach, until every message there had gone, which in a quiet stream takes weeks. A stream
 * that outruns this fills a file in minutes.
 */
export async function overwriteAging(writer: StreamWriter): Promise<void> {
  const seqs = await soonToExpire(writer.stream, BEFORE_EXPIRY_MS, ERASED_PER_STEP);
  if (seqs.length > 0) await writer.erase(seqs);
}
