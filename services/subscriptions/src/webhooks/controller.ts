import { Controller, Param, Req } from '@nestjs/common';
import type { Answer, KeyWindow, Source, Subscription, SubscriptionList } from '#libs/api';
import {
  type DocumentClass,
  KeyRotation,
  parseDocument,
  RotationUndo,
  VersionSeenOrNew,
  WebhookSubscription,
} from '#libs/api/documents';
import { type KeyEntity, sortedBy, type SubscriptionEntity, type WorkspaceConfiguration } from '#libs/config';
import { type Decision, formatInstant } from '#libs/model';
import { ServiceContext } from '#libs/nest';
import { type ApiRequest, found, type Member, Operation, orRefuse, readDocument, Who } from '#libs/rest';
import { OrphanReport } from '../connections/orphans.js';
import { showConnection } from '../connections/view.js';
import { Commands } from '../store/commands.js';
import { versionConflict } from '../store/versions.js';
import { overlapWarnings, rotateKey, undoRotation } from './rotation.js';
import { deleteSubscription, idOf, putSubscription, type Result, type SubscriptionPath } from './rules.js';
import { vaguely } from './vague-refusals.js';

const MAX_BODY_BYTES = 128 * 1024;

function orRefuseVaguely<Value>(decision: Decision<Value>): Value {
  return orRefuse(vaguely(decision));
}

function showKey({ version, not_before_ms, not_after_ms, held_until_ms }: KeyEntity): KeyWindow {
  return {
    version,
    not_before: formatInstant(not_before_ms),
    not_after: formatInstant(not_after_ms),
    held_until: held_until_ms === undefined ? undefined : formatInstant(held_until_ms),
  };
}

function show(workspace: WorkspaceConfiguration, subscription: SubscriptionEntity): Subscription {
  return {
    subscription_id: subscription.subscription_id,
    notification_url: subscription.notification_url,
    spec: workspace.findProfile(subscription.signature_profile)!.spec,
    current_key: showKey(subscription.current_key),
    previous_key: subscription.previous_key && showKey(subscription.previous_key),
    older_keys: subscription.older_keys?.length ? subscription.older_keys.map(showKey) : undefined,
  };
}

function listOf(workspace: WorkspaceConfiguration, connectionId: string): SubscriptionList {
  return {
    subscriptions: sortedBy('subscription_id', workspace.subscriptionsOf(connectionId)).map((each) =>
      show(workspace, each),
    ),
  };
}

@Controller()
export class WebhooksController {
  constructor(
    private readonly commands: Commands,
    private readonly orphans: OrphanReport,
    private readonly context: ServiceContext,
  ) {}

  @Operation('listSources')
  listSources(@Who() { workspace }: Member): Answer<'listSources'> {
    const sources = new Map<string, Source>();
    for (const connection of sortedBy('connection_id', workspace.connections.values()))
      sources.set(connection.connection_id, {
        ...showConnection(connection, this.context.settings),
        sender: workspace.senders.get(connection.broker ?? connection.connector)?.definition,
        subscriptions: [],
      });
    for (const subscription of sortedBy('subscription_id', workspace.subscriptions.values()))
      sources.get(subscription.connection_id)?.subscriptions.push(show(workspace, subscription));
    return { sources: [...sources.values()] };
  }

  @Operation('listSubscriptions')
  list(@Who() { workspace }: Member, @Param('connection_id') connectionId: string): SubscriptionList {
    found(workspace.connections.get(connectionId), 'connection');
    return listOf(workspace, connectionId);
  }

  @Operation('putSubscription')
  async put(
    @Who() who: Member,
    @Param() path: SubscriptionPath,
    @Req() request: ApiRequest,
  ): Promise<SubscriptionList> {
    const { workspace } = await this.write(who, path, request, WebhookSubscription, putSubscription);
    return listOf(workspace, path.connection_id);
  }

  @Operation('rotateKey')
  async rotate(
    @Who() who: Member,
    @Param() path: SubscriptionPath,
    @Req() request: ApiRequest,
  ): Promise<Answer<'rotateKey'>> {
    const { workspace, document } = await this.write(who, path, request, KeyRotation, rotateKey);
    const rotated = workspace.subscriptions.get(idOf(path));
    const warnings = rotated ? overlapWarnings(rotated, document.overlap_s, Date.now()) : [];
    return { ...listOf(workspace, path.connection_id), warnings: warnings.length > 0 ? warnings : undefined };
  }

  @Operation('undoRotation')
  async undo(
    @Who() who: Member,
    @Param() path: SubscriptionPath,
    @Req() request: ApiRequest,
  ): Promise<SubscriptionList> {
    const { workspace } = await this.write(who, path, request, RotationUndo, undoRotation);
    return listOf(workspace, path.connection_id);
  }

  @Operation('deleteSubscription')
  async delete(@Who() who: Member, @Param() path: SubscriptionPath): Promise<Answer<'deleteSubscription'>> {
    const workspace = orRefuse(await this.commands.run(who, (before) => deleteSubscription(before, path)));
    return { ...listOf(workspace, path.connection_id), ...(await this.orphans.of(workspace, path)) };
  }

  /** Gives the document that was read, and the workspace as it is afterwards. */
  private async write<Document extends object>(
    who: Member,
    path: SubscriptionPath,
    request: ApiRequest,
    type: DocumentClass<Document>,
    decide: (workspace: WorkspaceConfiguration, path: SubscriptionPath, document: Document, nowMs: number) => Result,
  ): Promise<{ workspace: WorkspaceConfiguration; document: Document }> {
    found(who.workspace.connections.get(path.connection_id), 'connection');
    const document = orRefuseVaguely(await readDocument(request, type, MAX_BODY_BYTES));
    const seen = orRefuseVaguely(parseDocument(VersionSeenOrNew, { ...(request.query as object) }));
    // By the wall clock, as the gateway judges keys. The event store's own time never goes back.
    const decided = await this.commands.run(
      who,
      (before) =>
        versionConflict('key', before.subscriptions.get(idOf(path))?.current_key.version, seen) ??
        decide(before, path, document, Date.now()),
    );
    return { workspace: orRefuseVaguely(decided), document };
  }
}
