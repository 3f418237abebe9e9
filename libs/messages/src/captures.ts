import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { Broker, decodeJson } from '#libs/jetstream';
import { type Source, sourceKey } from '#libs/model';
import { type Envelope, importPublicKek, seal } from '#libs/secrets';

/*
 * Notion posts its secret to the webhook's URL, where anyone could post another. So a gateway keeps such a secret only
 * while an admin's client keeps asking for it, and seals it at once to a one-time key of that client. The control plane
 * passes the envelope on and cannot open it. No subscription changes until the client rotates the key itself.
 */

const SUBJECT = 'hookwell.capture';
const ANSWER_TIMEOUT_MS = 500;

/** How long a gateway goes on listening after it was last asked. */
const LEASE_MS = 5000;
const MAX_LISTENING = 1000;

interface Question {
  workspace_id: string;
  source: Source;
  public_key: string;
}

interface Listening {
  publicKey: string;
  envelope?: Envelope;
}

function keyOf(workspaceId: string, source: Source): string {
  return `${workspaceId} ${sourceKey(source)}`;
}

/** Has every gateway listen for a few seconds more, and gives what one of them has captured. */
export function askForCapture(broker: Broker, question: Question): Promise<Envelope | null> {
  return broker.request(SUBJECT, JSON.stringify(question), ANSWER_TIMEOUT_MS).then(decodeJson<Envelope>, () => null);
}

/** A gateway's side. It answers only when it holds a secret, so that among replicas the right one is heard. */
@Injectable()
export class SecretCaptures {
  private readonly listening = new LRUCache<string, Listening>({ max: MAX_LISTENING, ttl: LEASE_MS });

  constructor(broker: Broker) {
    broker.subscribe(SUBJECT, (message) => {
      const { workspace_id, source, public_key } = decodeJson<Question>(message.data);
      const key = keyOf(workspace_id, source);
      const known = this.listening.get(key);
      const listening = known?.publicKey === public_key ? known : { publicKey: public_key };
      this.listening.set(key, listening);
      if (listening.envelope) message.respond(JSON.stringify(listening.envelope));
    });
  }

  /** False if nobody is waiting for this source's secret. Of several offers, the first stands. */
  async offer(workspaceId: string, source: Source, secret: string): Promise<boolean> {
    const listening = this.listening.get(keyOf(workspaceId, source));
    if (!listening || listening.envelope) return false;
    const envelope = await seal(await importPublicKek(listening.publicKey), workspaceId, secret);
    listening.envelope ??= envelope;
    return true;
  }
}
