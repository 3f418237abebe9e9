import type { IncomingMessage } from 'node:http';
import { Injectable } from '@nestjs/common';
import { type Configuration, Snapshot } from '#libs/config';
import { SecretCaptures } from '#libs/messages';
import { readBody } from '#libs/runtime';
import { type Handshaken, inspect, type Verified } from '#libs/signatures';
import type { Reply } from '#libs/model';
import { NOT_FOUND, OUT_OF_TOUCH } from '../admission/answers.js';
import { deliveryOf } from '../admission/delivery.js';
import { Door, type Refusal, type Visitor } from '../admission/door.js';
import { type Inlet, Inlets } from './inlets.js';
import { chooseKeys } from './keys.js';

const PATH = /^\/webhooks\/([^/?]+)\/([^/?]+)\/([^/?]+)\/?(?:\?|$)/;

const KEY_UNREADABLE: Refusal = {
  status: 503,
  cause: 'key_unreadable',
  detail: "the subscription's key was sealed for another workspace or KEK, or is not a key of its vendor's kind",
};

const SECRET_UNASKED: Refusal = {
  status: 401,
  cause: 'handshake_refused',
  detail: 'the request offers a secret, and nobody is setting this subscription up',
};

/** `/webhooks/{workspace_id}/{connection_id}/{subscription_id}`, where vendors post. */
@Injectable()
export class SubscriptionRoute {
  constructor(
    private readonly snapshot: Snapshot,
    private readonly inlets: Inlets,
    private readonly door: Door,
    private readonly captures: SecretCaptures,
  ) {}

  /** Gives no reply if the sender has gone. */
  async receive(configuration: Configuration, request: IncomingMessage, address: string): Promise<Reply | undefined> {
    const { method = '', url: target = '', headers } = request;
    const [, workspaceId = '', connectionId = '', subscriptionId = ''] = PATH.exec(target) ?? [];
    const asked = this.find(configuration, workspaceId, connectionId, subscriptionId);
    if (!asked) return NOT_FOUND;
    const { source, maxBodyBytes } = asked;
    const visitor = { workspaceId, source, key: `${connectionId} ${subscriptionId} ${address}` };

    const body = await readBody(request, maxBodyBytes);
    if (body === 'aborted') return undefined;
    if (body === 'no_room') return this.door.shed(visitor);
    if (body === 'too_large') {
      const detail = `the body is larger than ${maxBodyBytes} bytes`;
      return this.door.refuse(visitor, { status: 413, cause: 'body_too_large', detail });
    }

    // A sender sets the pace of its body, and the key or a routine may have changed meanwhile.
    const latest = this.snapshot.current ?? (await this.snapshot.soon());
    if (!latest) return OUT_OF_TOUCH;
    const inlet = this.find(latest, workspaceId, connectionId, subscriptionId);
    if (!inlet) return NOT_FOUND;
    const { profile, subscription, connection } = inlet;
    const nowMs = Date.now();
    const { keys, expired, unreadable } = chooseKeys(await inlet.keys, connection, nowMs);
    const [notificationUrl, upstreamConnectionId] = [subscription.notification_url, connection.upstream_connection_id];
    const expectation = { profile, keys, notificationUrl, upstreamConnectionId, maxBodyBytes };
    const inspection = inspect(expectation, { method, target, headers, body }, nowMs);
    if (inspection.kind === 'handshake') return this.greet(visitor, inspection);
    if (inspection.kind === 'refused') {
      return this.door.refuse(
        visitor,
        unreadable && inspection.cause === 'signature_mismatch' ? KEY_UNREADABLE : inspection,
      );
    }
    return this.admit(visitor, inlet, inspection, { hold: expired.includes(inspection.keyVersion) });
  }

  private find(
    configuration: Configuration,
    workspaceId: string,
    connectionId: string,
    subscriptionId: string,
  ): Inlet | undefined {
    const workspace = configuration.workspaces.get(workspaceId);
    return workspace && this.inlets.find(workspace, connectionId, subscriptionId);
  }

  private async greet(visitor: Visitor, { reply, offeredSecret }: Handshaken): Promise<Reply> {
    if (offeredSecret === undefined) return reply;
    const wanted = await this.captures.offer(visitor.workspaceId, visitor.source, offeredSecret);
    return wanted ? reply : this.door.refuse(visitor, SECRET_UNASKED);
  }

  /** Not `async`, which would keep the parsed body alive until the verdict. */
  private admit(visitor: Visitor, inlet: Inlet, verified: Verified, { hold }: { hold: boolean }): Promise<Reply> {
    const { events, foreign, reply } = verified;
    if (foreign > 0) {
      const detail = "the broker's event is for another of its connections";
      this.door.note(visitor, { status: reply.status, cause: 'other_connection', detail }, foreign);
    }
    const proof = { signature_profile: inlet.profile.name, key_version: verified.keyVersion, trust: verified.trust };
    const deliveries = events.map((event) =>
      deliveryOf(visitor, proof, event, inlet.routines, inlet.connection.keep_bodies),
    );
    if (hold) for (const { fact } of deliveries) fact.held = true;
    return this.door.admit(visitor, deliveries, reply);
  }
}
