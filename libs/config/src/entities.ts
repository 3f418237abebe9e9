import type { CatchUp } from '#libs/api';
import type { Connection, KeyLife, RoutineDefinition } from '#libs/api/documents';
import type { Actor, MemberRole, Role, StoredFilter } from '#libs/model';
import type { Registration } from '#libs/relay-protocol';
import type { Envelope } from '#libs/secrets';
import type { SenderDefinition } from '#libs/vendors';

/** Events and entities name a secret by reference. Its envelope is stored apart, and joins it in the snapshot. */
export interface HoldsSecrets {
  /** Every secret that the entity still needs. The others are erased. */
  secret_refs?: string[];
  /** The sealed secrets, by reference. Present only in the published snapshot, never in an event. */
  sealed?: Record<string, Envelope>;
}

export interface Installation {
  kek_id: string;
  /** Earlier key-encryption keys. A new secret that is sealed under one of them is refused. */
  former_kek_ids?: string[];
  operator_token_hash: string | null;
}

export interface WorkspaceEntity {
  created_at: string;
}

export interface TokenEntity {
  token_id: string;
  name: string;
  role: Role;
  token_hash: string;
  created_at: string;
  /** Absent if it never expires. */
  expires_at?: string;
  /** The person who made it, or the token that made it, and the members that they were then. */
  made_by?: { email: string; member_ids: string[] };
}

/** Gives a role to one verified email, or to one of the identity provider's groups. */
export interface MemberEntity {
  member_id: string;
  email: string | null;
  group: string | null;
  role: MemberRole;
  created_at: string;
}

export interface SessionEntity {
  session_id: string;
  token_hash: string;
  expires_at: string;
  /** By workspace, the members that the person was at sign-in. The session has the roles of those that still exist. */
  member_ids: Record<string, string[]>;
}

/** Someone who has signed in. Their sessions share one entity, so the bucket gains no key with each sign-in. */
export interface PersonEntity {
  email: string;
  name: string;
  sessions: SessionEntity[];
}

export interface SubscriberEntity {
  subscriber_id: string;
  name: string;
  routine_id: string | null;
  /** bcrypt, as nats-server takes it. */
  password_hash: string;
  created_at: string;
}

export interface ConnectionEntity extends Omit<Connection, 'catch_up' | 'version'>, HoldsSecrets {
  catch_up?: CatchUp | null;
  /** The API token of `catch_up`. */
  credential_ref?: string | null;
}

export interface KeyEntity extends KeyLife {
  secret_ref: string;
  /** On a key that was rotated out: the end that it had before, which an undo gives back. */
  own_end_ms?: number;
  /** On a key that expires before its overlap ends: until then, what it verifies is held. */
  held_until_ms?: number;
  /** Its start was still in the future when it was stored. */
  scheduled?: true;
}

export interface SubscriptionEntity extends HoldsSecrets {
  connection_id: string;
  subscription_id: string;
  signature_profile: string;
  notification_url: string | null;
  current_key: KeyEntity;
  previous_key: KeyEntity | null;
  /** Keys from before the previous one, whose overlap had not ended at the last rotation. The newest is first. */
  older_keys?: KeyEntity[];
  /** Every version that it has had, so that a version in evidence names one key. */
  key_versions: string[];
}

export interface RoutineSettings extends Omit<RoutineDefinition, 'filters'> {
  filters: StoredFilter[];
}

/** Changes that wait for someone with `routine.manage` to accept them. */
export interface StoredProposal {
  proposal_id: string;
  proposed_by: Actor;
  proposed_at: string;
  changes: Partial<RoutineSettings>;
}

export interface TargetSecret {
  secret_ref: string;
  /** When the secret stops signing. Null for the current secret. */
  not_after_ms: number | null;
}

export interface RoutineEntity extends RoutineSettings, HoldsSecrets {
  routine_id: string;
  created_at: string;
  /** False while the whole routine is only proposed. It is then not `active`, and sees no events. */
  accepted: boolean;
  proposal: StoredProposal | null;
  /** With a `schedule` trigger: when that schedule came into force. Its ticks are owed from then. */
  scheduled_at_ms?: number;
  /** The last part of the routine's URL. Only a `webhook` trigger has one. */
  route_id: string | null;
  /** The URL's secret. A routine that was proposed has none until a person makes it. */
  secret_ref: string | null;
  /** The signing secrets of an `http` target, the current one first. An expired one may still be listed. */
  target_secrets: TargetSecret[];
  /** The references of the target's sealed settings, by name. Headers are sealed as one JSON object. */
  setting_refs: Record<string, string>;
}

export interface Entities {
  installation: Installation;
  relay: Registration;
  workspace: WorkspaceEntity;
  token: TokenEntity;
  member: MemberEntity;
  person: PersonEntity;
  subscriber: SubscriberEntity;
  sender: SenderDefinition & { name: string };
  connection: ConnectionEntity;
  subscription: SubscriptionEntity;
  routine: RoutineEntity;
}

export type EntityKind = keyof Entities;

/**
 * An entity's new state, or null if it was deleted. `id` is empty for a workspace; both ids are, for the installation
 * and the relay. A person belongs to no workspace.
 */
export type Change = {
  [Kind in EntityKind]: { kind: Kind; workspace_id: string; id: string; entity: Entities[Kind] | null };
}[EntityKind];

/** The current key, and then the earlier ones from the newest. */
export function keysOf(keys: Pick<SubscriptionEntity, 'current_key' | 'previous_key' | 'older_keys'>): KeyEntity[] {
  return [keys.current_key, ...(keys.previous_key ? [keys.previous_key] : []), ...(keys.older_keys ?? [])];
}

export function subscriptionKey(connectionId: string, subscriptionId: string): string {
  return `${connectionId}/${subscriptionId}`;
}
