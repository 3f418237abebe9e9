import { createHash } from 'node:crypto';
import type { Secret } from '#libs/model';
import type { Link } from './link.js';

export class Account {
  readonly links = new Set<Link>();

  constructor(readonly name: string) {}

  /** Zero while no gateway is signed in. */
  get maxBodyBytes(): number {
    let most = 0;
    for (const link of this.links) most = Math.max(most, link.maxBodyBytes);
    return most;
  }

  /** Whether every gateway has so much unanswered that further bodies must wait on disk. */
  get isBackedUp(): boolean {
    for (const link of this.links) if (!link.isBackedUp) return false;
    return true;
  }

  /** The link with the least to do, so a slow or frozen replica is passed over. Links take turns at a tie. */
  choose(): Link | undefined {
    let best: Link | undefined;
    for (const link of this.links) {
      if (!link.leaving && link.unansweredBytes < (best?.unansweredBytes ?? Infinity)) best = link;
    }
    if (best && this.links.size > 1 && this.links.delete(best)) this.links.add(best);
    return best;
  }
}

function digest(token: string): string {
  return createHash('sha256').update(token).digest('base64');
}

export class Accounts {
  readonly byName = new Map<string, Account>();
  /** By digest, so that the time of a look-up says nothing of a token. */
  private readonly byToken = new Map<string, Account>();

  constructor(tokens: ReadonlyMap<string, Secret>) {
    for (const [name, token] of tokens) {
      const account = new Account(name);
      this.byName.set(name, account);
      // People also paste the whole entry of the list.
      for (const text of [token.reveal(), `${name}:${token.reveal()}`]) this.byToken.set(digest(text), account);
    }
  }

  signIn(authorization = ''): Account | undefined {
    return this.byToken.get(digest(authorization.replace(/^Bearer /, '')));
  }
}
