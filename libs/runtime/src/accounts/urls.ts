import { databaseLogin } from './database-roles.js';
import { natsLogin } from './nats-users.js';
import { type Service, SERVICE_ACCOUNTS, withLogin } from './services.js';

export interface ServerUrls {
  natsUrl?: string;
  databaseUrl?: string;
}

/** The given server URLs with one service's credentials in them. A server that it does not use is left out. */
export function serviceUrls(seed: string, service: Service, servers: ServerUrls, rolePrefix?: string): ServerUrls {
  const databaseUrl = SERVICE_ACCOUNTS[service].schema ? servers.databaseUrl : undefined;
  return {
    natsUrl: servers.natsUrl && withLogin(servers.natsUrl, natsLogin(seed, service)),
    databaseUrl: databaseUrl && withLogin(databaseUrl, databaseLogin(seed, service, rolePrefix)),
  };
}
