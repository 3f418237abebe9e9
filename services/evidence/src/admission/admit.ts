import { chain, EMPTY_HEAD, type Head, type LedgerEntry, sequenceOf } from '#libs/ledger';
import type { Verdict } from '#libs/messages';
import { DAY_MS, placeOfEvidence, timeOfStem } from '#libs/model';
import type { Candidate } from './candidates.js';

export const MARKER_LIFE_MS = 7 * DAY_MS;

/** Below a broker's default `max_payload`, with room for headers: an entry that AUDIT could not carry would block it. */
const MAX_ENTRY_BYTES = 1_000_000;

const ADMITTED: Verdict = { outcome: 'admitted' };
const HELD: Verdict = { outcome: 'held' };
const SET_ASIDE: Verdict = { outcome: 'set_aside' };

/** What is stored about the candidates' workspaces and marker keys. */
export interface Known {
  heads: ReadonlyMap<string, Head>;
  /** The evidence id of each marker. */
  markers: ReadonlyMap<string, string>;
  /** The sources that hold deliveries. Their later ones must wait behind those. */
  holding: ReadonlySet<string>;
}

export interface Admission {
  /** One for each candidate. */
  verdicts: Verdict[];
  /** The candidates that this admission appends, as opposed to those that an earlier one did. */
  appended: Set<Candidate>;
  entries: LedgerEntry[];
  heads: Map<string, Head>;
  markers: Map<string, string>;
}

/** Measured between the two arrivals, so that neither a wait in INTAKE nor clean-up changes a verdict. */
function isLive(original: string, arrivedAtMs: number): boolean {
  return arrivedAtMs - timeOfStem(placeOfEvidence(original).batchId) < MARKER_LIFE_MS;
}

function repeatVerdict(candidate: Candidate, originals: (string | undefined)[]): Verdict | undefined {
  const original = originals.find((evidenceId) => evidenceId !== undefined);
  if (original === undefined) return undefined;
  // Its own markers: the batch was committed, and came again because its ack was lost.
  if (original === candidate.evidenceId) return ADMITTED;
  return { outcome: originals.every((each) => each === original) ? 'duplicate' : 'collision', original };
}

/** Adds the candidate's entries to `entries` and gives the new head, unless one of them is too large. */
function chainOnto(
  { position, hash }: Head,
  { workspaceId, events }: Candidate,
  entries: LedgerEntry[],
): Head | undefined {
  const before = entries.length;
  for (const unplaced of events) {
    const event = { ...unplaced, sequence: sequenceOf(++position) };
    const { line, hash: next } = chain(hash, event);
    if (line.length * 3 > MAX_ENTRY_BYTES && Buffer.byteLength(line) > MAX_ENTRY_BYTES) {
      entries.length = before;
      return undefined;
    }
    entries.push({ workspaceId, position, line, event });
    hash = next;
  }
  return { position, hash };
}

/** Decides in order, so that of two copies in one batch the first is admitted. The caller stores what is `held`. */
export function admit(candidates: readonly (Candidate | undefined)[], known: Known): Admission {
  const admission: Admission = { verdicts: [], appended: new Set(), entries: [], heads: new Map(), markers: new Map() };
  const { appended, entries, heads, markers } = admission;
  let { holding } = known;

  admission.verdicts = candidates.map((candidate) => {
    if (!candidate) return SET_ASIDE;
    const { workspaceId, evidenceId, markerKeys, arrivedAtMs } = candidate;
    const originals = markerKeys.map((key) => {
      const original = markers.get(key) ?? known.markers.get(key);
      return original !== undefined && isLive(original, arrivedAtMs) ? original : undefined;
    });
    const head = heads.get(workspaceId) ?? known.heads.get(workspaceId) ?? EMPTY_HEAD;
    const [token, original] = originals;
    if (candidate.hasToken && token === undefined && original !== undefined) {
      // A retry under a new token. The head stays where it is, and still fences the write.
      markers.set(markerKeys[0]!, (originals[0] = original));
      heads.set(workspaceId, head);
    }
    const repeat = repeatVerdict(candidate, originals);
    if (repeat) return repeat;
    if (holding.size > 0 && holding.has(candidate.source)) return HELD;
    if (candidate.held) {
      holding = new Set(holding).add(candidate.source);
      return HELD;
    }

    const newHead = chainOnto(head, candidate, entries);
    if (!newHead) return SET_ASIDE;
    heads.set(workspaceId, newHead);
    for (const key of markerKeys) markers.set(key, evidenceId);
    appended.add(candidate);
    return ADMITTED;
  });
  return admission;
}
