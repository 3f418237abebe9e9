import equal from 'fast-deep-equal';
import { SECOND_MS } from '#libs/model';
import { findProfile, type Profile } from '#libs/vendors';
import { MAX_KEY_LIFE_MS } from '../minted-key.js';
import { type Connection, NATIVE } from './connection.js';
import { MAX_OVERLAP_S, sealedSizeProblem, type WebhookKey, type WebhookSubscription } from './subscription.js';

export const MAX_SUBSCRIPTIONS = 16;

type ConnectionKind = Pick<Connection, 'connector' | 'custody' | 'target' | 'broker'>;

function profileProblem(
  { spec, notification_url }: WebhookSubscription,
  connection: ConnectionKind,
  profile: Profile | undefined,
): string | undefined {
  if (!profile) return 'spec.signature_profile is not in the registry';
  if (!connection.broker && (connection.custody !== NATIVE.custody || connection.target !== NATIVE.target)) {
    return `a native connection needs custody ${NATIVE.custody} and target ${NATIVE.target}`;
  }
  if (profile.provider !== (connection.broker ?? connection.connector)) {
    return `this profile is for ${profile.provider}, which is not the connection's ${connection.broker ? 'broker' : 'connector'}`;
  }
  const given = Object.assign({}, spec, { upstream_id: spec.upstream_id ?? null });
  if (!equal(given, { upstream_id: null, ...profile.spec })) return "spec must equal the profile's spec exactly";
  if (profile.signsUrl && typeof notification_url !== 'string') {
    return `${profile.provider} signs the URL that it posts to, so notification_url is required`;
  }
  return undefined;
}

/** Read from the text, since the vendor signs it character for character and a parser would tidy it. */
export function notificationUrlProblem(url: string): string | undefined {
  if (!/^https:\/\/[^/]/i.test(url) || /[^\x21-\x7e]|\\/.test(url) || !URL.canParse(url)) {
    return 'notification_url must be an https:// URL in printable ASCII';
  }
  if (/[?#]|^https:\/\/[^/]*@/i.test(url)) return 'notification_url may have no user, query or fragment';
  return undefined;
}

export interface KeyLife {
  version: string;
  not_before_ms: number;
  not_after_ms: number;
}

export function windowOf({ version, not_before, not_after }: Omit<WebhookKey, 'credential'>): KeyLife {
  return { version, not_before_ms: Date.parse(not_before), not_after_ms: Date.parse(not_after) };
}

export function credentialProblem({ credential }: WebhookKey): string | undefined {
  return sealedSizeProblem(credential);
}

function lifeProblem(name: string, key: KeyLife): string | undefined {
  const lifeMs = key.not_after_ms - key.not_before_ms;
  if (!(lifeMs > 0)) return `${name} must end after it starts`;
  return lifeMs > MAX_KEY_LIFE_MS ? `${name} may last 30 days at most` : undefined;
}

function overlapProblem(current: KeyLife, previous: KeyLife): string | undefined {
  if (previous.version === current.version) return 'the two keys need different versions';
  if (previous.not_before_ms >= current.not_before_ms) return 'previous_key must start before current_key';
  if (previous.not_after_ms > current.not_after_ms) return 'previous_key may not outlive current_key';
  const overlapMs = previous.not_after_ms - current.not_before_ms;
  return overlapMs > MAX_OVERLAP_S * SECOND_MS ? 'the keys may overlap for 24 hours at most' : undefined;
}

export function keyWindowsProblem(current: KeyLife, previous?: KeyLife): string | undefined {
  return (
    lifeProblem('current_key', current) ??
    (previous && (overlapProblem(current, previous) ?? lifeProblem('previous_key', previous)))
  );
}

/** The rules that need no stored state. The API hides which one failed; the CLI and the console say it. */
export function subscriptionProblem(
  subscription: WebhookSubscription,
  connection: ConnectionKind,
  profile: Profile | undefined = findProfile(subscription.spec.signature_profile),
): string | undefined {
  const { current_key, notification_url } = subscription;
  const previous_key = subscription.previous_key ?? undefined;
  return (
    profileProblem(subscription, connection, profile) ??
    (typeof notification_url === 'string' ? notificationUrlProblem(notification_url) : undefined) ??
    credentialProblem(current_key) ??
    (previous_key && credentialProblem(previous_key)) ??
    keyWindowsProblem(windowOf(current_key), previous_key && windowOf(previous_key))
  );
}
