import type { InjectionToken, Provider } from '@nestjs/common';
import { Broker, decodeJson } from '#libs/jetstream';
import { ServiceContext } from '#libs/nest';

const KEK_HOLDINGS = 'hookwell.kek.roll-call';
const WAIT_MS = 1500;

/** What a service has of the KEK: either half. */
export interface KekHolder {
  /** Reads its key file again, and gives the ids of the keys in it, in order. */
  reload(): Promise<string[]>;
}

export interface Holding {
  service: string;
  kek_ids: string[];
}

/** Makes every replica of a service say which KEKs it holds, so that none is left behind by a replacement. */
export function reportsKekHoldings(holderToken: InjectionToken<KekHolder>): Provider {
  return {
    provide: KEK_HOLDINGS,
    inject: [holderToken, Broker, ServiceContext],
    useFactory: (holder: KekHolder, broker: Broker, { name }: ServiceContext) =>
      broker.subscribe(KEK_HOLDINGS, (message) => {
        void holder
          .reload()
          .catch(() => [])
          .then((kek_ids) => broker.connected && message.respond(JSON.stringify({ service: name, kek_ids })));
      }),
  };
}

/** The answers of all replicas but the caller. */
export async function gatherKekHoldings(broker: Broker): Promise<Holding[]> {
  return (await broker.gather(KEK_HOLDINGS, WAIT_MS)).map((answer) => decodeJson<Holding>(answer));
}
