import { Injectable } from '@nestjs/common';
import pLimit from 'p-limit';
import { In, MoreThan } from 'typeorm';
import { type Change, Configuration, keyOf, WorkspaceConfiguration } from '#libs/config';
import { accept, type Actor, type AuditEvent, type Decision, MINUTE_MS, newId, refuse, SetupError } from '#libs/model';
import { Database } from '#libs/postgres';
import type { Envelope } from '#libs/secrets';
import { type Subject, subjectOf } from '../audit/changes.js';
import { bringsOutdatedSecret, SEALED_TOO_EARLY } from '../kek/rules.js';
import { appendEvents } from './append.js';
import { type Effect, sealAll } from './decider.js';
import { Draft } from './draft.js';
import { EventRow } from './event.entity.js';
import { actionOf, auditEventOf, type ConfigurationEvent, EVENT_FORMAT, evolve, type StoredEvent } from './events.js';
import { SecretRow } from './secret.entity.js';

const PAGE_SIZE = 500;
const MAX_ATTEMPTS = 50;

/** For a workspace that does not exist, `workspace` is empty and has no `entity`. */
export type Decide = (
  workspace: WorkspaceConfiguration,
  nowMs: number,
  installation: Configuration,
) => Decision<Effect<ConfigurationEvent>>;

/**
 * The events of the whole installation, in one gapless sequence, and the state that they fold to. A command expects
 * the version that it decided on, so a limit across entities holds between replicas too.
 */
@Injectable()
export class EventStore {
  readonly state = new Configuration();
  /** The first event's id. */
  origin = '';
  /** The versions of the events that changed the KEK or the operator's token. */
  readonly installationChanges: number[] = [];
  /** By version. They follow from the events' order, so they are worked out while folding, and not stored. */
  private readonly subjects = new Map<number, Subject>();
  /** By workspace, and then by action, the versions of its events. */
  private readonly versionsByAction = new Map<string, Map<string, number[]>>();
  /** The latest change of each entity, by its version. */
  private readonly changes = new Map<number, Change>();
  private readonly versionsByKey = new Map<string, number>();
  private lastEventAtMs = 0;
  private rewrappedAtVersion = 0;
  private readonly inTurn = pLimit(1);

  constructor(private readonly database: Database) {}

  /** A command may have several events, which are stored together or not at all. */
  execute(workspaceId: string, actor: Actor, decide: Decide): Promise<Decision<WorkspaceConfiguration>> {
    return this.inTurn(async () => {
      for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
        // An append proves that the state was current, so the first attempt does without a read.
        if (attempt > 0) await this.catchUp();
        const [nowMs, { version }] = [this.nowMs(), this.state];
        const decision = this.decide(workspaceId, nowMs, decide);
        if (decision.ok && decision.value.events.length > 0) {
          const sealed = await sealAll(decision.value);
          // A catch-up may have moved the state on meanwhile.
          if (this.state.version !== version) continue;
          if (bringsOutdatedSecret(this.state.installation, this.workspace(workspaceId), sealed)) {
            if (attempt > 0) return SEALED_TOO_EARLY;
            continue;
          }
          if (await this.append(workspaceId, actor, nowMs, decision.value.events, sealed))
            return accept(this.workspace(workspaceId));
        } else if (attempt > 0) {
          return decision.ok ? accept(this.workspace(workspaceId)) : decision;
        }
      }
      return refuse('unavailable', 'too many changes are being made at once');
    });
  }

  /** Folds in what other replicas have stored. */
  async catchUp(): Promise<void> {
    const events = this.database.orm.getRepository(EventRow);
    for (let more = true; more;) {
      const page = await events.find({
        where: { version: MoreThan(this.state.version) },
        order: { version: 'ASC' },
        take: PAGE_SIZE,
      });
      for (const stored of page) this.fold(stored);
      more = page.length === PAGE_SIZE;
    }
  }

  /** The latest change of each entity after `version`, or of every entity if the secrets were rewrapped since. */
  changesSince(version: number): Change[] {
    const since = version < this.rewrappedAtVersion ? 0 : version;
    const changes: Change[] = [];
    for (let next = since + 1; next <= this.state.version; next++) {
      const change = this.changes.get(next);
      if (change) changes.push(change);
    }
    return changes;
  }

  /** For an event that has been folded. */
  auditEventOf(stored: StoredEvent): AuditEvent {
    return auditEventOf(stored, this.subjects.get(stored.version));
  }

  /** The versions of the workspace's events that have one of these actions. The installation's id is empty. */
  versionsOf(workspaceId: string, actions: readonly string[]): number[] {
    return actions.flatMap((action) => this.versionsByAction.get(workspaceId)?.get(action) ?? []);
  }

  /** The sealed secrets of the entities with these keys, by key and then by reference. */
  async secretsOf(keys: string[]): Promise<Map<string, Record<string, Envelope>>> {
    const secrets = new Map<string, Record<string, Envelope>>(keys.map((key) => [key, {}]));
    const rows = keys.length > 0 ? await this.database.orm.getRepository(SecretRow).findBy({ owner: In(keys) }) : [];
    for (const { owner, secret_ref, envelope } of rows) secrets.get(owner)![secret_ref] = envelope;
    return secrets;
  }

  /**
   * Replicas' clocks differ a little, and events keep their order all the same. A clock that was far ahead is not
   * followed.
   */
  private nowMs(): number {
    const nowMs = Date.now();
    return this.lastEventAtMs - nowMs < MINUTE_MS ? Math.max(nowMs, this.lastEventAtMs) : nowMs;
  }

  /** A write can be authorized before its workspace is deleted and decided after it. Its events would bring that back. */
  private decide(workspaceId: string, nowMs: number, decide: Decide): ReturnType<Decide> {
    const decision = decide(this.workspace(workspaceId), nowMs, this.state);
    const isDeleted = this.state.deletedWorkspaces.has(workspaceId);
    return decision.ok && isDeleted ? refuse('not_found', 'workspace not found') : decision;
  }

  private workspace(workspaceId: string): WorkspaceConfiguration {
    return this.state.workspaces.get(workspaceId) ?? new WorkspaceConfiguration(workspaceId);
  }

  private latestChangeOf(key: string): Change | undefined {
    return this.changes.get(this.versionsByKey.get(key) ?? 0);
  }

  private async append(
    workspace_id: string,
    actor: Actor,
    nowMs: number,
    events: ConfigurationEvent[],
    sealed: Record<string, Envelope>,
  ): Promise<boolean> {
    const common = { workspace_id, actor, occurred_at: new Date(nowMs), format: EVENT_FORMAT };
    const draft = new Draft(this.workspace(workspace_id), this.state);
    const changes = new Map<string, Change>();
    const stored = events.map((event, index) => {
      const change = evolve(draft.workspace, event);
      const key = keyOf(change);
      const subject = subjectOf(changes.get(key) ?? this.latestChangeOf(key), change, draft.workspace);
      draft.installation.apply(change);
      changes.set(key, change);
      return { ...common, version: this.state.version + index + 1, event_id: newId('aud', nowMs), event, subject };
    });
    if (!(await appendEvents(this.database, stored, [...changes.values()], sealed))) return false;
    for (const each of stored) this.fold(each);
    return true;
  }

  /** Applies the next event to the state. A repeat, from a catch-up that ran during a command, is skipped. */
  private fold({ version, format, event_id, workspace_id, occurred_at, event }: StoredEvent): void {
    if (version !== this.state.version + 1) return;
    if (format > EVENT_FORMAT)
      throw new SetupError('A later version of Hookwell wrote this database. Upgrade this one.');
    const change = evolve(this.workspace(workspace_id), event, occurred_at.getTime());
    this.subjects.set(version, subjectOf(this.latestChangeOf(keyOf(change)), change, this.workspace(workspace_id)));
    const actions = this.versionsByAction.get(workspace_id) ?? new Map<string, number[]>();
    this.versionsByAction.set(workspace_id, actions);
    const action = actionOf(event);
    if (!actions.get(action)?.push(version)) actions.set(action, [version]);
    if (change.kind === 'installation' && this.state.installation) this.installationChanges.push(version);
    this.state.apply(change);
    this.state.version = version;
    if (event.type === 'SecretsRewrapped') this.rewrappedAtVersion = version;
    this.origin ||= event_id;
    this.lastEventAtMs = occurred_at.getTime();
    this.changes.delete(this.versionsByKey.get(keyOf(change)) ?? 0);
    this.changes.set(version, change);
    this.versionsByKey.set(keyOf(change), version);
  }
}
