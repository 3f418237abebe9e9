import { lookup } from 'node:dns';
import type { LookupFunction } from 'node:net';
import { Injectable } from '@nestjs/common';
import { Agent, type Dispatcher } from 'undici';
import { ServiceContext } from '#libs/nest';
import { addressProblem, literalAddressOf, type Network } from '#libs/runtime';
import type { Signed } from '#libs/signatures';
import { KEPT_REPLY_BYTES } from '../runs/replies.js';

/** A longer reply costs the connection, which could otherwise be used again. */
const READ_REPLY_BYTES = 64 * 1024;

export interface Answer {
  status?: number;
  retryAfter?: string;
  reply?: Buffer;
  /** Why there is no status. It never quotes the target. */
  error?: string;
}

export interface Posting {
  answer: Promise<Answer>;
  abort(why: string): void;
}

class AddressRefused extends Error {}

/** The connection goes to an address that was checked here, so a name cannot change its answer in between. */
function guardedLookup(allowed: readonly Network[] | undefined): LookupFunction {
  return (hostname, options, callback) =>
    lookup(hostname, { ...options, all: true }, (error, found) => {
      if (error) return callback(error, []);
      const usable = found.filter(({ address }) => addressProblem(address, allowed) === undefined);
      const [first] = usable;
      if (!first) callback(new AddressRefused(addressProblem(found[0]?.address ?? '', allowed)), []);
      else if (options.all) callback(null, usable);
      else callback(null, first.address, first.family);
    });
}

function describe(error: NodeJS.ErrnoException): string {
  return error instanceof AddressRefused ? error.message : `no answer (${error.code ?? error.name})`;
}

/** Posts over kept-alive connections, to allowed addresses only, and follows no redirect. */
@Injectable()
export class Poster {
  private readonly agent: Agent;
  private readonly allowed: readonly Network[] | undefined;

  constructor({ settings, lifetime }: ServiceContext) {
    this.allowed = settings.allowTargets;
    // Each attempt has one time-out of its own, for everything.
    this.agent = new Agent({ connect: { lookup: guardedLookup(this.allowed) }, headersTimeout: 0, bodyTimeout: 0 });
    lifetime.onStop(() => this.agent.destroy());
  }

  /** An IP address is connected to without a look-up, and the setting may have changed since the target was saved. */
  problemWith(url: URL): string | undefined {
    const literal = literalAddressOf(url);
    return literal && addressProblem(literal, this.allowed);
  }

  /** The answer never rejects. Once a status has come it stands, whatever becomes of the rest of the reply. */
  post(url: URL, { headers, body }: Signed, timeoutMs: number): Posting {
    const result: Answer = {};
    const chunks: Buffer[] = [];
    let [bytes, ended] = [0, false];
    let request: Dispatcher.DispatchController | undefined;
    let resolve: (answer: Answer) => void;
    const answer = new Promise<Answer>((settle) => (resolve = settle));
    const end = (error?: string): void => {
      if (ended) return;
      ended = true;
      clearTimeout(timer);
      if (bytes > 0) result.reply = Buffer.concat(chunks);
      resolve(result.status === undefined ? { error } : result);
    };
    const abort = (why: string): void => {
      if (ended) return;
      end(why);
      request?.abort(new Error(why));
    };
    const timer = setTimeout(abort, timeoutMs, `no answer in ${timeoutMs / 1000} s`);
    this.agent.dispatch(
      { origin: url.origin, path: url.pathname + url.search, method: 'POST', headers, body },
      {
        onRequestStart(controller) {
          request = controller;
          if (ended) controller.abort(new Error('given up while connecting'));
        },
        onResponseStart(_controller, status, replied) {
          if (status < 200) return;
          result.status = status;
          result.retryAfter = replied['retry-after']?.toString();
        },
        onResponseData(_controller, chunk) {
          if (bytes < KEPT_REPLY_BYTES) chunks.push(chunk.subarray(0, KEPT_REPLY_BYTES));
          if ((bytes += chunk.length) > READ_REPLY_BYTES) abort('the reply is long');
        },
        onResponseEnd: () => end(),
        onResponseError: (_controller, error) => end(describe(error)),
      },
    );
    return { answer, abort };
  }
}
