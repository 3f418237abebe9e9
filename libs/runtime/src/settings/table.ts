import { MAX_BODY_BYTES } from '#libs/model';
import {
  anySecret,
  anyText,
  baseUrl,
  type Format,
  host,
  issuerUrl,
  networks,
  oneOf,
  path,
  port,
  relayAccounts,
  relayToken,
  relayUrl,
  serverUrl,
  token,
  wholeNumber,
} from './formats.js';

export interface Setting<Value = unknown> {
  name: string;
  format: Format<Value>;
  /** The value when the variable is unset or empty. */
  default?: Value;
  /** What applies when it is unset and has no fixed default, in words. */
  otherwise?: string;
  description: string;
}

const MIB = 2 ** 20;

/** Every setting of the services. The settings reference is generated from this table. */
export const SETTINGS = {
  dataDir: {
    name: 'HOOKWELL_DATA_DIR',
    format: path,
    otherwise: "the user's data folder",
    description: 'Holds the KEK, `local.json` and the private servers. Closed to other users.',
  },
  databaseUrl: {
    name: 'HOOKWELL_DATABASE_URL',
    format: serverUrl('postgres', 'postgresql'),
    otherwise: '`up` starts a private server',
    description: 'PostgreSQL 14 or later. For TLS, add `?sslmode=verify-full&sslrootcert=FILE`.',
  },
  natsUrl: {
    name: 'HOOKWELL_NATS_URL',
    format: serverUrl('nats', 'tls'),
    otherwise: '`up` starts a private server',
    description: 'nats-server 2.9 or later with JetStream. May carry `user:password@`; commas separate a cluster.',
  },
  natsCaFile: {
    name: 'HOOKWELL_NATS_CA_FILE',
    format: path,
    otherwise: "Node's own list",
    description: "The authority that signed the broker's certificate, as PEM. Setting it demands TLS.",
  },
  natsCertFile: {
    name: 'HOOKWELL_NATS_CERT_FILE',
    format: path,
    otherwise: 'none',
    description: 'A client certificate, for a broker that asks for one.',
  },
  natsKeyFile: {
    name: 'HOOKWELL_NATS_KEY_FILE',
    format: path,
    otherwise: 'none',
    description: "That certificate's private key.",
  },
  natsCredsFile: {
    name: 'HOOKWELL_NATS_CREDS_FILE',
    format: path,
    otherwise: 'none',
    description: "A `.creds` file or a user's nkey seed, in place of a password.",
  },
  host: {
    name: 'HOOKWELL_HOST',
    format: host,
    default: '127.0.0.1',
    description: 'The address that every listener binds to.',
  },
  gatewayPort: { name: 'HOOKWELL_GATEWAY_PORT', format: port, default: 8470, description: 'Where vendors post.' },
  apiPort: { name: 'HOOKWELL_API_PORT', format: port, default: 8471, description: "The control plane's REST API." },
  runsPort: { name: 'HOOKWELL_RUNS_PORT', format: port, default: 8472, description: 'The API for runs and bodies.' },
  metricsPort: {
    name: 'HOOKWELL_METRICS_PORT',
    format: port,
    otherwise: '`up` takes a free one on loopback; `serve` has none',
    description: "Prometheus's `/metrics`, and the health routes. It asks for no token.",
  },
  publicUrl: {
    name: 'HOOKWELL_PUBLIC_URL',
    format: baseUrl,
    otherwise: "the gateway's own address",
    description: 'Where senders reach the gateway. Never taken from a request.',
  },
  trustedProxies: {
    name: 'HOOKWELL_TRUSTED_PROXIES',
    format: networks,
    otherwise: 'none',
    description: "Proxies in front of the gateway or the relay. Their `X-Forwarded-For` gives the sender's address.",
  },
  apiUrl: {
    name: 'HOOKWELL_API_URL',
    format: baseUrl,
    otherwise: "the control plane's own address",
    description: 'Where browsers reach the console. No other origin may call the API for runs and bodies.',
  },
  runsUrl: {
    name: 'HOOKWELL_RUNS_URL',
    format: baseUrl,
    otherwise: "that listener's own address",
    description: 'Where workers, the CLI and the console reach the API for runs and bodies.',
  },
  relayUrl: {
    name: 'HOOKWELL_RELAY_URL',
    format: relayUrl,
    otherwise: 'no relay',
    description: "The relay's public URL, for `ingest` and `subscriptions`. It takes the place of the gateway's own.",
  },
  relayToken: {
    name: 'HOOKWELL_RELAY_TOKEN',
    format: relayToken,
    otherwise: 'none',
    description: "The token of the gateway's account at the relay. For `ingest` only.",
  },
  relayAccounts: {
    name: 'HOOKWELL_RELAY_ACCOUNTS',
    format: relayAccounts,
    otherwise: 'none',
    description: 'For `hookwell relay`: who may sign in, as `name:token,...`. The name is part of every URL.',
  },
  relayPort: {
    name: 'HOOKWELL_RELAY_PORT',
    format: port,
    default: 8473,
    description: 'Where `hookwell relay` listens, for senders and gateways.',
  },
  operatorToken: {
    name: 'HOOKWELL_OPERATOR_TOKEN',
    format: token,
    otherwise: '`up` makes one',
    description: 'The first token, read by `subscriptions`. Changing it ends the old one.',
  },
  oidcIssuer: {
    name: 'HOOKWELL_OIDC_ISSUER',
    format: issuerUrl,
    otherwise: 'tokens only',
    description: 'The issuer URL of the OpenID provider that people sign in with. For `subscriptions`.',
  },
  oidcClientId: {
    name: 'HOOKWELL_OIDC_CLIENT_ID',
    format: anyText,
    otherwise: 'none',
    description: "Hookwell's client id at the OpenID provider.",
  },
  oidcClientSecret: {
    name: 'HOOKWELL_OIDC_CLIENT_SECRET',
    format: anySecret,
    otherwise: 'none',
    description: "Hookwell's client secret at the OpenID provider. For `subscriptions` only.",
  },
  kekPublicFile: {
    name: 'HOOKWELL_KEK_PUBLIC_FILE',
    format: path,
    otherwise: '`kek.public.pem` in the data folder',
    description: "The key-encryption key's public half, which seals. For the control plane.",
  },
  kekPrivateFile: {
    name: 'HOOKWELL_KEK_PRIVATE_FILE',
    format: path,
    otherwise: '`kek.private.pem` in the data folder',
    description: "The key-encryption key's private half, which opens. For the data plane only.",
  },
  ledgerKeyFile: {
    name: 'HOOKWELL_LEDGER_KEY_FILE',
    format: path,
    otherwise: '`ledger.private.pem` in the data folder',
    description: "The Ed25519 private key that signs the ledger's checkpoints. For `evidence` only.",
  },
  rateLimit: {
    name: 'HOOKWELL_RATE_LIMIT',
    format: wholeNumber(1, 1_000_000_000),
    otherwise: 'no limit',
    description:
      'Verified requests a second for each source and address, in bursts of ten times that. More get 429, and are not kept.',
  },
  maxConnections: {
    name: 'HOOKWELL_MAX_CONNECTIONS',
    format: wholeNumber(1, 1_000_000),
    default: 10_000,
    description: 'Connections to one listener. Past it, the one that has been idle or stalled for longest is closed.',
  },
  maxBodyBytes: {
    name: 'HOOKWELL_MAX_BODY_BYTES',
    format: wholeNumber(1, MAX_BODY_BYTES),
    default: 262_144,
    description: 'The largest body for a source without `max_body_bytes`, unless its vendor documents more.',
  },
  maxRoutines: {
    name: 'HOOKWELL_MAX_ROUTINES',
    format: wholeNumber(1, 256),
    default: 64,
    description: 'Routines in one workspace. All the receipts of a delivery must fit in one AUDIT message.',
  },
  allowTargets: {
    name: 'HOOKWELL_ALLOW_TARGETS',
    format: networks,
    otherwise: 'none',
    description: 'Non-public addresses that HTTP targets may reach.',
  },
  retentionDays: {
    name: 'HOOKWELL_RETENTION_DAYS',
    format: wholeNumber(1, 3650),
    default: 30,
    description: 'How long the ledger, bodies, runs and receipts are kept. Give every service the same value.',
  },
  maxHeld: {
    name: 'HOOKWELL_MAX_HELD',
    format: wholeNumber(0, 10_000_000),
    default: 1_000_000,
    description: 'Deliveries that one subscription holds while its key is expired, within 10 GiB.',
  },
  streamMaxBytes: {
    name: 'HOOKWELL_STREAM_MAX_BYTES',
    format: wholeNumber(MIB, 2 ** 50),
    default: 1024 * MIB,
    description: 'The size of each of AUDIT and RUNS. Past it, or after 7 days, the oldest messages go.',
  },
  intakeMaxBytes: {
    name: 'HOOKWELL_INTAKE_MAX_BYTES',
    format: wholeNumber(MIB, 2 ** 50),
    default: 512 * MIB,
    description: 'How much can wait in each of INTAKE and its bulk queue, as while the database is down.',
  },
  unclaimedAfterS: {
    name: 'HOOKWELL_UNCLAIMED_AFTER_S',
    format: wholeNumber(1, 2_592_000),
    default: 120,
    description: 'Seconds that runs may wait for a worker before the console and alerts say so.',
  },
  streamReplicas: {
    name: 'HOOKWELL_STREAM_REPLICAS',
    format: wholeNumber(1, 5),
    default: 1,
    description: 'Copies of each stream in a JetStream cluster.',
  },
  logLevel: {
    name: 'HOOKWELL_LOG_LEVEL',
    format: oneOf('debug', 'info', 'warn', 'error', 'silent'),
    default: 'info',
    description: 'The least level that is logged.',
  },
} as const satisfies Record<string, Setting>;
