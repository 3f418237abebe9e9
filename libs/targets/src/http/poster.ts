import type { Dispatcher } from 'undici';
import { type Attempt, KEPT_REPLY_BYTES, type Outcome } from '../attempt.js';
import { type ConnectionOptions, Connections } from './connections.js';
import { describeError, outcomeOf, type ReplyHeaders } from './outcome.js';

/** A longer reply costs the connection, which could otherwise be used again. */
const READ_REPLY_BYTES = 64 * 1024;

export interface Request {
  url: URL;
  method: string;
  headers: Record<string, string>;
  body: Buffer;
}

/** Sends HTTP requests, and follows no redirect. */
export class Poster {
  private readonly connections: Connections;

  constructor(options: ConnectionOptions) {
    this.connections = new Connections(options);
  }

  close(): Promise<void> {
    return this.connections.close();
  }

  /** Once a status has come it stands, whatever becomes of the rest of the reply. */
  post(sent: Request, timeoutMs: number): Attempt {
    const { url, method, headers, body } = sent;
    const chunks: Buffer[] = [];
    let [status, bytes, ended] = [0, 0, false];
    let replyHeaders: ReplyHeaders | undefined;
    let request: Dispatcher.DispatchController | undefined;
    let resolve: (outcome: Outcome) => void;
    const outcome = new Promise<Outcome>((settle) => (resolve = settle));
    const end = (error?: string): void => {
      if (ended) return;
      ended = true;
      clearTimeout(timer);
      if (!replyHeaders) resolve({ verdict: 'unavailable', error });
      else resolve(outcomeOf(status, replyHeaders, bytes > 0 ? Buffer.concat(chunks) : undefined));
    };
    const abort = (why: string): void => {
      if (ended) return;
      end(why);
      request?.abort(new Error(why));
    };
    const timer = setTimeout(abort, timeoutMs, `no answer in ${timeoutMs / 1000} s`);
    const dispatch = (dispatcher: Dispatcher): unknown =>
      dispatcher.dispatch(
        { origin: url.origin, path: url.pathname + url.search, method, headers, body },
        {
          onRequestStart(controller) {
            request = controller;
            if (ended) controller.abort(new Error('given up while connecting'));
          },
          onResponseStart(_controller, statusCode, replied) {
            if (statusCode < 200) return;
            status = statusCode;
            replyHeaders = replied;
          },
          onResponseData(_controller, chunk) {
            if (bytes < KEPT_REPLY_BYTES) chunks.push(chunk.subarray(0, KEPT_REPLY_BYTES));
            if ((bytes += chunk.length) > READ_REPLY_BYTES) abort('the reply is long');
          },
          onResponseEnd: () => end(),
          onResponseError: (_controller, error) => end(describeError(error)),
        },
      );
    const dispatcher = this.connections.to(url);
    if (dispatcher instanceof Promise) dispatcher.then(dispatch).catch((error: Error) => end(describeError(error)));
    else dispatch(dispatcher);
    return { outcome, abort, request: sent };
  }
}
