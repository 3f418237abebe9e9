import { IncomingMessage } from 'node:http';

/** The one path at which a listener switches protocols. */
export interface Upgrade {
  path: string;
  accept(request: IncomingMessage, head: Buffer): void;
}

/**
 * A server that takes upgrades treats every request with an `Upgrade` header as one, and Java's HTTP client offers h2c with
 * each webhook. Node 20 has no option for this, but decides by the request's `upgrade` field.
 */
export function upgradingOnlyAt(path: string): typeof IncomingMessage {
  return class extends IncomingMessage {
    declare private offered: boolean;

    get upgrade(): boolean {
      return this.offered && (this.url === path || this.method === 'CONNECT');
    }

    set upgrade(offered: boolean) {
      this.offered = offered;
    }
  };
}
