import { CLOCK_ALLOWANCE_MS, keyExpiryMs } from '#libs/api';
import { credentialProblem, type KeyRotation, keyWindowsProblem, MAX_OVERLAP_S } from '#libs/api/documents';
import { type KeyEntity, keysOf, type SubscriptionEntity, type WorkspaceConfiguration } from '#libs/config';
import { formatInstant, MINUTE_MS, refuse, SECOND_MS } from '#libs/model';
import {
  configure,
  type Configured,
  entityOf,
  idOf,
  type Result,
  SUBSCRIPTION_NOT_FOUND,
  type SubscriptionPath,
} from './rules.js';

/** A request with a wrong signature is tried against every key, so their number is bounded. */
const MAX_EARLIER_KEYS = 8;

/** An overlap counts from the new key's start, which clients put a little in the past. That is not worth a warning. */
const OVERLAP_TOLERANCE_MS = CLOCK_ALLOWANCE_MS + MINUTE_MS;

/** From when the gateway refuses what an earlier key verifies. */
function refusedFromMs(key: KeyEntity): number {
  return key.held_until_ms ?? key.not_after_ms;
}

/** An earlier key admits until `expiryMs`, and holds what it verifies from then until the end of its overlap. */
function retired(key: KeyEntity, expiryMs: number, overlapEndMs: number): KeyEntity {
  const held_until_ms = expiryMs < overlapEndMs ? overlapEndMs : undefined;
  return { ...key, not_after_ms: Math.min(expiryMs, overlapEndMs), held_until_ms };
}

function withKeys(stored: SubscriptionEntity, current_key: KeyEntity, earlier: KeyEntity[]): Configured {
  const { connection_id, subscription_id, signature_profile, notification_url } = stored;
  const [previous_key = null, ...older_keys] = earlier;
  return { connection_id, subscription_id, signature_profile, notification_url, current_key, previous_key, older_keys };
}

function successorProblem(stored: SubscriptionEntity, key: KeyEntity): string | undefined {
  if (stored.key_versions.includes(key.version)) return 'a key version cannot be used again';
  if (key.not_before_ms <= stored.current_key.not_before_ms) return 'the new key must start after the stored one';
  return keyWindowsProblem(key);
}

/**
 * The stored key stays for the overlap. So do the keys before it whose own overlap has not ended, since the vendor may
 * not have been given any later secret. No key outlasts the new overlap, so one of 0 ends them all.
 */
export function rotateKey(
  workspace: WorkspaceConfiguration,
  path: SubscriptionPath,
  rotation: KeyRotation,
  nowMs: number,
): Result {
  const stored = workspace.subscriptions.get(idOf(path));
  const connection = workspace.connections.get(path.connection_id);
  if (!stored || !connection) return SUBSCRIPTION_NOT_FOUND;
  const next = entityOf(rotation.current_key, nowMs);
  const overlapEndMs = next.not_before_ms + rotation.overlap_s * SECOND_MS;
  const own_end_ms = stored.current_key.not_after_ms;
  const expiryMs = keyExpiryMs(connection, Math.min(own_end_ms, next.not_after_ms));
  const previous = { ...retired(stored.current_key, expiryMs, overlapEndMs), own_end_ms };
  const older = keysOf(stored)
    .slice(1)
    .map((key) => retired(key, key.not_after_ms, Math.min(refusedFromMs(key), overlapEndMs)))
    .filter((key) => refusedFromMs(key) > nowMs);
  if (older.length >= MAX_EARLIER_KEYS) {
    const firstEnd = formatInstant(Math.min(...older.map(refusedFromMs)));
    return refuse(
      'conflict',
      `${older.length} earlier keys are still in their overlap; rotate after ${firstEnd}, or with no overlap to end them all`,
    );
  }
  const problem = credentialProblem(rotation.current_key) ?? successorProblem(stored, next);
  return configure(withKeys(stored, next, [previous, ...older]), [rotation.current_key], problem);
}

/** A sentence for each earlier key of a rotated subscription that stops admitting before the overlap that was asked for. */
export function overlapWarnings(rotated: SubscriptionEntity, overlapS: number, nowMs: number): string[] {
  if (overlapS === 0) return [];
  const askedEndMs = nowMs + overlapS * SECOND_MS;
  const isShort = (key: KeyEntity): boolean =>
    key.held_until_ms !== undefined || key.not_after_ms < Math.max(askedEndMs - OVERLAP_TOLERANCE_MS, nowMs);
  return keysOf(rotated)
    .slice(1)
    .filter(isShort)
    .map((key) => {
      const which = key === rotated.previous_key ? 'the earlier key' : `the older key ${key.version}`;
      const end = `${key.not_after_ms > nowMs ? 'ends' : 'ended'} at ${formatInstant(key.not_after_ms)}`;
      const held = key.held_until_ms ? ` What it verifies is held until ${formatInstant(key.held_until_ms)}.` : '';
      return `The overlap is shorter than asked: ${which} ${end}.${held}`;
    });
}

/** For a rotation that the vendor never heard of. The key that it installed stays for a day, in case the vendor did. */
export function undoRotation(
  workspace: WorkspaceConfiguration,
  path: SubscriptionPath,
  { version }: { version: string },
  nowMs: number,
): Result {
  const stored = workspace.subscriptions.get(idOf(path));
  if (!stored) return SUBSCRIPTION_NOT_FOUND;
  const { current_key: undone, previous_key, older_keys = [] } = stored;
  const windowEndMs = undone.not_before_ms + MAX_OVERLAP_S * SECOND_MS;
  if (previous_key?.own_end_ms === undefined || undone.version !== version || nowMs >= windowEndMs) {
    return refuse('conflict', 'only the latest rotation can be undone, once and within a day');
  }
  const { own_end_ms, held_until_ms: _held, ...earlier } = previous_key;
  const kept = retired(undone, undone.not_after_ms, windowEndMs);
  return configure(withKeys(stored, { ...earlier, not_after_ms: own_end_ms }, [kept, ...older_keys]), [], undefined);
}
