import type { NatsUser } from '#libs/runtime';
import type { NewSubscriber } from '../documents/access.js';
import { type InWorkspace, type RoutesOf, WORKSPACE } from './route.js';

export interface SubscriberConsumer {
  stream: string;
  /** The durable pull consumer's name. */
  consumer: string;
  /** Messages not yet acked. Null while the broker does not have the consumer. */
  waiting: number | null;
  /** The stream has dropped messages that it had not acked. It gets them from the ledger, and `waiting` omits most. */
  catching_up: boolean;
}

/** A program that reads one workspace's runs and ledger from the broker. */
export interface Subscriber {
  subscriber_id: string;
  name: string;
  /** If set, it gets only this routine's runs. */
  routine_id: string | null;
  created_at: string;
  /** The client must take its inboxes from under this. */
  inbox_prefix: string;
  consumers: SubscriberConsumer[];
  /** Its entry for `users` in nats-server's configuration. The password there is a bcrypt hash. */
  nats_user: NatsUser;
}

export interface SubscriberOperations {
  listSubscribers: { params: InWorkspace; answer: { subscribers: Subscriber[] } };
  createSubscriber: { params: InWorkspace; body: NewSubscriber; answer: Subscriber & { password: string } };
  deleteSubscriber: { params: InWorkspace & { subscriber_id: string }; answer: { subscribers: Subscriber[] } };
}

const SUBSCRIBERS = { path: `${WORKSPACE}/subscribers`, access: 'token.manage' } as const;

export const subscriberRoutes = {
  listSubscribers: { ...SUBSCRIBERS, method: 'GET', summary: 'List subscribers, with what waits for each' },
  createSubscriber: {
    idempotent: true,
    ...SUBSCRIBERS,
    method: 'POST',
    status: 201,
    summary: "Make a subscriber's durable consumers and its password, which is shown once",
  },
  deleteSubscriber: {
    ...SUBSCRIBERS,
    method: 'DELETE',
    path: `${SUBSCRIBERS.path}/:subscriber_id`,
    summary: 'Remove a subscriber and its consumers',
  },
} as const satisfies RoutesOf<SubscriberOperations>;
