import type { OperationName } from '#libs/api';
import { ApiClient, ApiError, type Input } from '#libs/client';
import { networkFailureInWords } from '#libs/model';
import { CliError, EXIT } from './failure.js';
import { commandName } from './output.js';
import { resolveTarget, type Target, type TargetOptions } from './target.js';

/** Why `fetch` got no answer, in a few words. */
export function networkCause(error: unknown): string {
  const { message, cause } = error as Error & { cause?: NodeJS.ErrnoException };
  return networkFailureInWords(cause?.code ?? '') ?? (cause?.message || cause?.code) ?? message;
}

/** The API's client, with failures worded for someone at a terminal. */
export class Client extends ApiClient {
  constructor(readonly target: Target) {
    super(target);
  }

  override async fetch<Name extends OperationName>(name: Name, input: Input<Name>): Promise<Response> {
    try {
      return await super.fetch(name, input);
    } catch (error) {
      if (error instanceof ApiError && error.status === 401) {
        const { url, isSession } = this.target;
        throw new ApiError(
          401,
          isSession
            ? `Your session at ${url} has ended. Run "${commandName()} login" again, or "${commandName()} logout".`
            : `${url} does not accept the token. Check HOOKWELL_TOKEN, which may have expired.`,
        );
      }
      if (error instanceof ApiError || error instanceof CliError || input.signal?.aborted) throw error;
      const advice = this.target.local ? `Is "${commandName()} up" running?` : 'Check HOOKWELL_URL.';
      throw new CliError(`No answer from ${this.target.url} (${networkCause(error)}). ${advice}`, EXIT.unreachable);
    }
  }
}

export function connect(options: TargetOptions): Client {
  return new Client(resolveTarget(options));
}
