import { type Broker, Bucket } from '#libs/jetstream';
import type { Settings } from '#libs/runtime';
import type { Change } from './entities.js';

/** The key of the `Head`. It is written last, so the bucket holds every change up to the head's version. */
export const HEAD_KEY = 'head';

export interface Head {
  version: number;
  /** Tells one event store from another that reached the same version. */
  origin: string;
}

export function configBucket(broker: Broker, settings: Settings): Bucket {
  return new Bucket(broker, 'HOOKWELL_CONFIG', settings.streamReplicas);
}

/** An entity's key in the bucket. The id is encoded, because a subscription's id may hold dots. */
export function keyOf({ kind, workspace_id, id }: Change): string {
  return [kind, workspace_id, Buffer.from(id).toString('base64url')].filter(Boolean).join('.');
}
