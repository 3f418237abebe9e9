import type { JetStreamAccountStats } from 'nats';

/** From 2.15 a stream takes 1,000 consumers unless it says otherwise. */
const MAX_CONSUMERS = 100_000;

/** The part of an account's storage that the streams may take, and that each bucket may. */
const STREAMS_SHARE = 0.8;
const BUCKET_SHARE = 0.1;
const MAX_BUCKET_BYTES = 256 * 2 ** 20;

/** The server gives 0 or -1 for no limit. */
function limit(value: number | undefined): number {
  return value !== undefined && value > 0 ? value : Infinity;
}

function limitsOf(account: JetStreamAccountStats, replicas: number): JetStreamAccountStats['limits'] {
  return (account.tiers?.[`R${replicas}` as 'R1'] ?? account).limits;
}

/** The most unacked messages that the account lets one consumer have. */
export function maxUnackedOf(account: JetStreamAccountStats, { replicas }: { replicas: number }): number {
  return limit(limitsOf(account, replicas).max_ack_pending);
}

/**
 * A stream's limits, within those of its NATS account, which would otherwise refuse it. Where the account has less
 * storage than `wantedBytes`, the sizes of all the streams together, each shrinks in the same proportion.
 */
export function fitToAccount(
  { maxBytes, replicas }: { maxBytes?: number; replicas: number },
  wantedBytes: number,
  account: JetStreamAccountStats,
): { max_bytes: number; max_consumers: number } {
  const limits = limitsOf(account, replicas);
  const storageBytes = limit(limits.max_storage) / replicas;
  const streamBytes = limit(limits.storage_max_stream_bytes);
  const max_consumers = Math.min(MAX_CONSUMERS, limit(limits.max_consumers));
  if (maxBytes === undefined && !limits.max_bytes_required) return { max_bytes: -1, max_consumers };
  const share =
    maxBytes === undefined
      ? Math.min(MAX_BUCKET_BYTES, BUCKET_SHARE * storageBytes)
      : maxBytes * Math.min(1, (STREAMS_SHARE * storageBytes) / wantedBytes);
  return { max_bytes: Math.floor(Math.min(share, streamBytes)), max_consumers };
}
