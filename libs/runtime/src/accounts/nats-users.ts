import { type Login, passwordFor, type Service, SERVICE_ACCOUNTS, SERVICES } from './services.js';

interface Rule {
  allow: string[];
  deny?: string[];
}

export interface NatsUser extends Login {
  /** A user without permissions may do everything. */
  permissions?: { publish: Rule; subscribe: Rule };
}

const CONFIG = 'KV_HOOKWELL_CONFIG';
const LEDGER_SUBJECTS = ['hookwell.audit.>', 'hookwell.runs.>'];

/** Replies and consumers' messages arrive in a client's inbox, so no other user may subscribe to its prefix. */
export function inboxPrefixOf(name: string): string {
  return `_INBOX.hookwell-${name}`;
}

/** From nats-server 2.14, the server may put a domain and an account into the subject of an ack. */
function acks(stream: string, consumer: string): string[] {
  return [`$JS.ACK.${stream}.${consumer}.>`, `$JS.ACK.*.*.${stream}.${consumer}.>`];
}

/**
 * The subjects that a client must be able to publish to, to read an existing consumer. `consumer` is a name, or `*`.
 */
export function reading(stream: string, consumer: string): string[] {
  const api = ['INFO', 'MSG.NEXT'].map((call) => `$JS.API.CONSUMER.${call}.${stream}.${consumer}`);
  return [...api, ...acks(stream, consumer)];
}

function consuming(stream: string): string[] {
  const api = [`CREATE.${stream}`, `CREATE.${stream}.>`, `DELETE.${stream}.*`, `LIST.${stream}`, `NAMES.${stream}`];
  return [...api.map((call) => `$JS.API.CONSUMER.${call}`), ...reading(stream, '*')];
}

/**
 * What a consumer delivers is not subject to subscribe permissions, so the control plane's reach is the list of API
 * calls that it may make. It cannot make or change a stream either, since one can be given another as its source.
 */
const CONTROL_PLANE_API = [
  '$JS.API.STREAM.INFO.*',
  '$JS.API.CONSUMER.INFO.*.*',
  `$JS.API.STREAM.MSG.GET.${CONFIG}`,
  ...consuming(CONFIG),
  ...consuming('HOOKWELL_AUDIT'),
];

const BUCKETS_WRITTEN: Partial<Record<Service, string[]>> = {
  subscriptions: ['$KV.HOOKWELL_CONFIG.>'],
  evidence: ['$KV.HOOKWELL_CHECKPOINTS.>'],
};

function permissionsOf(service: Service): NatsUser['permissions'] {
  const api = SERVICE_ACCOUNTS[service].plane === 'data' ? ['$JS.API.>', '$JS.ACK.>'] : CONTROL_PLANE_API;
  return {
    publish: {
      allow: ['hookwell.>', '_INBOX.>', ...api, ...(BUCKETS_WRITTEN[service] ?? [])],
      deny: service === 'evidence' ? undefined : LEDGER_SUBJECTS,
    },
    subscribe: {
      allow: ['hookwell.>', `${inboxPrefixOf(service)}.>`],
      deny: ['hookwell.intake', 'hookwell.intake.>', 'hookwell.runs.>'],
    },
  };
}

/** `admin` is for people and their tools. No service gets it. */
export function natsLogin(seed: string, name: Service | 'admin'): Login {
  return { user: name === 'admin' ? 'hookwell' : `hookwell-${name}`, password: passwordFor(seed, `nats ${name}`) };
}

export function natsUsers(seed: string): Record<Service | 'admin', NatsUser> {
  const users = SERVICES.map((name) => [name, { ...natsLogin(seed, name), permissions: permissionsOf(name) }]);
  return { admin: natsLogin(seed, 'admin'), ...(Object.fromEntries(users) as Record<Service, NatsUser>) };
}

/** One entry of `users` in nats-server's configuration, whose syntax takes JSON. */
export function formatNatsUser(user: NatsUser): string {
  return JSON.stringify(user, null, 2).replace(/\[\s+([^\]]*?)\s+\]/g, (_list, items: string) =>
    items.length < 100 ? `[${items.replace(/\s+/g, ' ')}]` : _list,
  );
}
