import { createHmac } from 'node:crypto';

/** Each service has a NATS user, and with a `schema` a PostgreSQL role. Only the data plane can reach a body. */
export const SERVICE_ACCOUNTS = {
  ingest: { plane: 'data', schema: false },
  evidence: { plane: 'data', schema: true },
  dispatch: { plane: 'data', schema: true },
  subscriptions: { plane: 'control', schema: true },
  receipts: { plane: 'control', schema: true },
} as const;

export type Service = keyof typeof SERVICE_ACCOUNTS;

export const SERVICES = Object.keys(SERVICE_ACCOUNTS) as Service[];

export interface Login {
  user: string;
  password: string;
}

/** Every password comes from one random seed, so there is one thing to keep. None reveals the seed or another. */
export function passwordFor(seed: string, purpose: string): string {
  return createHmac('sha256', seed).update(purpose).digest('hex').slice(0, 48);
}

/** A server's URL, or a cluster's list of them, with these credentials in place of any that it had. */
export function withLogin(urls: string, { user, password }: Login): string {
  const signIn = (url: string): string => Object.assign(new URL(url), { username: user, password }).href;
  return urls.split(',').map(signIn).join(',');
}
