/** The entries of a workspace's ledger whose positions are above `after`, up to and including `until`. */
export interface Range {
  after: number;
  until: number;
}

/** The `until` of a range that takes in entries still to come. JSON has no Infinity. */
const OPEN_END = Number.MAX_SAFE_INTEGER;

/** Messages that were published again for one subscriber, and the entries that they came from. */
export interface Copies extends Range {
  firstSeq: number;
  lastSeq: number;
}

/**
 * Accounts for one subscriber's messages on one stream. Each is acked, or is in the stream after `settledSeq` where
 * its consumer will deliver it, or has its entry in `owed`.
 */
export interface Progress {
  settledSeq: number;
  /** Entries to publish again for this subscriber: in order, and apart. While it catches up, the last has an open end. */
  owed: Range[];
  /** Those that may not have been acked yet. */
  copies: Copies[];
  /** While it catches up: the last sequence that it was given from its workspace's subjects. Otherwise null. */
  leftAtSeq: number | null;
  /** How many messages its consumer has delivered. */
  deliveries: number;
  /** Since when messages have waited for it and it has taken none. Otherwise null. */
  stalledSinceMs: number | null;
}

export function startingAt(settledSeq: number): Progress {
  return { settledSeq, owed: [], copies: [], leftAtSeq: null, deliveries: 0, stalledSinceMs: null };
}

export function isCatchingUp({ leftAtSeq }: Progress): boolean {
  return leftAtSeq !== null;
}

/** Notes whether the subscriber is taking messages. */
export function observed(
  progress: Progress,
  consumer: { deliveries: number; undelivered: number },
  nowMs: number,
): Progress {
  const { deliveries, undelivered } = consumer;
  const isStalled = (undelivered > 0 || isCatchingUp(progress)) && deliveries === progress.deliveries;
  return { ...progress, deliveries, stalledSinceMs: isStalled ? (progress.stalledSinceMs ?? nowMs) : null };
}

function owing(progress: Progress, ranges: readonly Range[]): Progress {
  const owed: Range[] = [];
  for (const { after, until } of [...progress.owed, ...ranges].toSorted((a, b) => a.after - b.after)) {
    const last = owed.at(-1);
    if (last && after <= last.until) last.until = Math.max(last.until, until);
    else if (after < until) owed.push({ after, until });
  }
  return { ...progress, owed };
}

function owingCopies(progress: Progress, isLost: (copies: Copies) => boolean): Progress {
  const copies = progress.copies.filter((each) => !isLost(each));
  return owing({ ...progress, copies }, progress.copies.filter(isLost));
}

/** The consumer has had an ack for each of its messages up to `seq`. */
export function acked(progress: Progress, seq: number): Progress {
  const settledSeq = Math.max(progress.settledSeq, seq);
  return { ...progress, settledSeq, copies: progress.copies.filter(({ lastSeq }) => lastSeq > settledSeq) };
}

/**
 * The sequence up to which a stream that starts at `firstSeq` has dropped messages from the workspace's subjects that
 * the subscriber may need. It is `settledSeq` or less if there are none.
 */
export function droppedUntil({ leftAtSeq }: Progress, firstSeq: number): number {
  return Math.min(firstSeq - 1, leftAtSeq ?? Infinity);
}

/** The stream now starts at `firstSeq`. `dropped` has the entries of the messages up to `droppedUntil`. */
export function overtaken(progress: Progress, firstSeq: number, dropped: Range | undefined): Progress {
  if (firstSeq - 1 <= progress.settledSeq) return progress;
  const rest = owingCopies(progress, (copies) => copies.firstSeq < firstSeq);
  return acked(owing(rest, dropped ? [dropped] : []), firstSeq - 1);
}

/** The broker may have lost what came after `intactSeq`. The publisher repairs the workspace's subjects, but not copies. */
export function afterLoss(progress: Progress, intactSeq: number): Progress {
  const rest = owingCopies(progress, ({ lastSeq }) => lastSeq > intactSeq);
  return { ...rest, settledSeq: Math.min(rest.settledSeq, intactSeq) };
}

/** The consumer stops reading its workspace's subjects at `seq`, having been given every entry up to `position`. */
export function leaving(progress: Progress, seq: number, position: number): Progress {
  return { ...owing(progress, [{ after: position, until: OPEN_END }]), leftAtSeq: seq };
}

/** The first owed entries, up to `until`, have been published again at these sequences, or gave no message. */
export function copied(progress: Progress, until: number, firstSeq: number, lastSeq: number): Progress {
  const [first, ...rest] = progress.owed;
  const copies = lastSeq < firstSeq ? [] : [{ after: first!.after, until, firstSeq, lastSeq }];
  const owed = until < first!.until ? [{ after: until, until: first!.until }, ...rest] : rest;
  return { ...progress, owed, copies: [...progress.copies, ...copies] };
}

/** Whether it has been sent a copy of everything up to the publisher's position. */
export function hasCaughtUp({ owed: [first] }: Progress, position: number): boolean {
  return first?.until === OPEN_END && first.after >= position;
}

export function rejoined(progress: Progress): Progress {
  return { ...progress, owed: [], leftAtSeq: null };
}
