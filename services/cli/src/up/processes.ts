import { devNull } from 'node:os';
import { ownEnvironment, type ServerUrls, type Service, SERVICES, type Settings, SETTINGS } from '#libs/runtime';

export interface Credentials {
  /** For `local.json`. */
  natsUrl: string;
  urlsOf: (service: Service) => ServerUrls;
  operatorToken: string;
  kekPrivateFile: string;
  ledgerKeyFile: string;
}

export interface ProcessPlan {
  name: string;
  services: Service[];
  ports: Exclude<Extract<keyof Settings, `${string}Port`>, 'metricsPort'>[];
  /** Beside its own services' URLs. It is given no others. */
  credentials: ('operatorToken' | 'kekPrivateFile' | 'ledgerKeyFile')[];
}

/** In the order in which they stop: ingest first, so that the others can finish what it accepted. */
export const PROCESSES: readonly ProcessPlan[] = [
  { name: 'gateway', services: ['ingest'], ports: ['gatewayPort'], credentials: ['kekPrivateFile'] },
  {
    name: 'data-plane',
    services: ['evidence', 'dispatch'],
    ports: ['runsPort'],
    credentials: ['kekPrivateFile', 'ledgerKeyFile'],
  },
  {
    name: 'control-plane',
    services: ['subscriptions', 'receipts'],
    ports: ['apiPort'],
    credentials: ['operatorToken'],
  },
];

/** Secrets from the environment, each with the only service that may have it. */
const FOR_ONE_SERVICE = [
  [SETTINGS.relayToken, 'ingest'],
  [SETTINGS.oidcClientSecret, 'subscriptions'],
] as const;

export function environmentOf(plan: ProcessPlan, credentials: Credentials): NodeJS.ProcessEnv {
  // Unset, the private key's path would default to the real file.
  const withheld = { databaseUrl: '', natsUrl: '', operatorToken: '', kekPrivateFile: devNull, ledgerKeyFile: devNull };
  const given = { ...withheld, ...Object.fromEntries(plan.credentials.map((key) => [key, credentials[key]])) };
  // `up` serves their metrics itself.
  const env: NodeJS.ProcessEnv = { ...process.env, [SETTINGS.metricsPort.name]: '' };
  for (const key of Object.keys(withheld) as (keyof typeof withheld)[]) {
    env[SETTINGS[key].name] = given[key];
    delete env[`${SETTINGS[key].name}_FILE`];
  }
  for (const service of SERVICES) {
    const isHere = plan.services.includes(service);
    Object.assign(env, ownEnvironment(service, isHere ? credentials.urlsOf(service) : {}));
  }
  for (const [{ name }, service] of FOR_ONE_SERVICE) {
    if (!plan.services.includes(service)) env[name] = env[`${name}_FILE`] = undefined;
  }
  return env;
}
