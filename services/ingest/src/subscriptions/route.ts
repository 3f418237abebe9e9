import type { IncomingMessage } from 'node:http';
import { Injectable } from '@nestjs/common';
import { type Configuration, Snapshot } from '#libs/config';
import { deliveryOf, SecretCaptures } from '#libs/messages';
import { readBody, SpooledBody } from '#libs/runtime';
import { claimedIdOf, type Handshaken, inspect, inspectAsync, type Verified } from '#libs/signatures';
import { pathKey, type Reply, urlAtPath } from '#libs/model';
import { NOT_FOUND, OUT_OF_TOUCH } from '../admission/answers.js';
import { Admitter, type Refusal, type Caller } from '../admission/admitter.js';
import { IntakeRouter } from '../admission/intake-router.js';
import { SpooledBodies } from '../admission/spooled-bodies.js';
import { type Endpoint, Endpoints } from './endpoints.js';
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

/** What a vendor that signs its destination has signed, less the query. */
function signedUrl(
  { subscription: { notification_url }, connection: { path } }: Endpoint,
  target: string,
): string | null {
  return notification_url && path && !PATH.test(target) ? urlAtPath(notification_url, path) : notification_url;
}

/** Where vendors post: `/webhooks/{workspace_id}/{connection_id}/{subscription_id}`, or a source's own `path`. */
@Injectable()
export class SubscriptionRoute {
  constructor(
    private readonly snapshot: Snapshot,
    private readonly endpoints: Endpoints,
    private readonly admitter: Admitter,
    private readonly router: IntakeRouter,
    private readonly spooled: SpooledBodies,
    private readonly captures: SecretCaptures,
  ) {}

  /** Gives no reply if the sender has gone. */
  async receive(configuration: Configuration, request: IncomingMessage, address: string): Promise<Reply | undefined> {
    const asked = this.addressed(configuration, request.url ?? '');
    if (!asked) return NOT_FOUND;
    const { workspaceId, source, maxBodyBytes } = asked;
    const caller = { workspaceId, source, key: `${source.connection_id} ${source.subscription_id} ${address}` };

    const body = await readBody(request, maxBodyBytes, {
      sender: address,
      always: this.router.isBackedUp(workspaceId),
    });
    if (body === 'aborted') return undefined;
    if (body === 'no_room') return this.admitter.shed(caller);
    if (body === 'too_large') {
      const detail = `the body is larger than this source's max_body_bytes, ${maxBodyBytes}`;
      const claimedId = claimedIdOf(asked.profile, { headers: request.headers });
      return this.admitter.refuse(caller, { status: 413, cause: 'body_too_large', detail, claimedId });
    }
    if (!(body instanceof SpooledBody)) return this.verify(caller, request, body);
    return this.spooled.inTurn(body, (bytes, done) => this.verify(caller, request, bytes, done));
  }

  private async verify(caller: Caller, request: IncomingMessage, body: Buffer, onStored?: () => void): Promise<Reply> {
    // A sender sets the pace of its body, and the key or a routine may have changed meanwhile.
    const latest = this.snapshot.current ?? (await this.snapshot.soon());
    if (!latest) return OUT_OF_TOUCH;
    const endpoint = this.find(
      latest,
      caller.workspaceId,
      caller.source.connection_id!,
      caller.source.subscription_id!,
    );
    if (!endpoint) return NOT_FOUND;
    const { profile, connection, maxBodyBytes, fetcher } = endpoint;
    const { method = '', url: target = '', headers } = request;
    const nowMs = Date.now();
    const { keys, expired, unreadable } = chooseKeys(await endpoint.keys, connection, nowMs);
    const expectation = {
      profile,
      keys,
      notificationUrl: signedUrl(endpoint, target),
      upstreamConnectionId: connection.upstream_connection_id,
      maxBodyBytes,
      keepHeaders: connection.keep_headers,
    };
    const received = { method, target, headers, body };
    const inspection = fetcher
      ? await inspectAsync(expectation, received, nowMs, fetcher, caller.key)
      : inspect(expectation, received, nowMs);
    if (inspection.kind === 'handshake') return this.greet(caller, inspection);
    if (inspection.kind === 'refused') {
      return this.admitter.refuse(
        caller,
        unreadable && inspection.cause === 'signature_mismatch'
          ? { ...KEY_UNREADABLE, claimedId: inspection.claimedId }
          : inspection,
      );
    }
    return this.admit(caller, endpoint, inspection, { hold: expired.includes(inspection.keyVersion), onStored });
  }

  private addressed(configuration: Configuration, target: string): Endpoint | undefined {
    const ids = PATH.exec(target);
    if (ids) return this.find(configuration, ids[1]!, ids[2]!, ids[3]!);
    const path = pathKey(target);
    const holder = configuration.connectionsByPath.get(path);
    return (
      holder && this.endpoints.atPath(configuration.workspaces.get(holder.workspaceId)!, holder.connectionId, path)
    );
  }

  private find(
    configuration: Configuration,
    workspaceId: string,
    connectionId: string,
    subscriptionId: string,
  ): Endpoint | undefined {
    const workspace = configuration.workspaces.get(workspaceId);
    return workspace && this.endpoints.find(workspace, connectionId, subscriptionId);
  }

  private async greet(caller: Caller, { reply, offeredSecret }: Handshaken): Promise<Reply> {
    if (offeredSecret === undefined) return reply;
    const wanted = await this.captures.offer(caller.workspaceId, caller.source, offeredSecret);
    return wanted ? reply : this.admitter.refuse(caller, SECRET_UNASKED);
  }

  /** Not `async`, which would keep the parsed body alive until the verdict. */
  private admit(
    caller: Caller,
    endpoint: Endpoint,
    verified: Verified,
    { hold, onStored }: { hold: boolean; onStored?: () => void },
  ): Promise<Reply> {
    const { events, foreign } = verified;
    const reply = endpoint.success ?? verified.reply;
    if (foreign > 0) {
      const detail = "the broker's event is for another of its connections";
      this.admitter.note(caller, { status: reply.status, cause: 'other_connection', detail }, foreign);
    }
    const proof = { signature_profile: endpoint.profile.name, key_version: verified.keyVersion, trust: verified.trust };
    const deliveries = events.map((event) =>
      deliveryOf(caller, proof, event, endpoint.routines, endpoint.connection.keep_bodies, events.length),
    );
    if (hold) for (const { fact } of deliveries) fact.held = true;
    return this.admitter.admit(caller, deliveries, reply, reply, onStored);
  }
}
