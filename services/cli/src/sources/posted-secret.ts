import type { InSubscription } from '#libs/api';
import { awaitPostedSecret } from '#libs/client/sources';
import { MINUTE_MS } from '#libs/model';
import { stopSignal } from '#libs/runtime';
import type { Profile } from '#libs/vendors';
import type { Client } from '../shared/client.js';
import { CliError, EXIT } from '../shared/failure.js';
import { secretFromStdin } from '../shared/input.js';
import { note } from '../shared/output.js';

const WAIT_MINUTES = 15;

/** Waits for a vendor that posts its secret to the URL. A secret that is piped in ends the wait. */
export async function postedOrPipedSecret(
  client: Client,
  profile: Profile,
  at: InSubscription,
  showUrl: () => void,
): Promise<string> {
  const [stop, late, done] = [stopSignal(), AbortSignal.timeout(WAIT_MINUTES * MINUTE_MS), new AbortController()];
  try {
    return await new Promise<string>((resolve, reject) => {
      const onListening = (): void => {
        showUrl();
        note(`Waiting up to ${WAIT_MINUTES} minutes for ${profile.title} to post its secret there. Ctrl-C cancels.`);
        // An empty stdin is no secret, and the wait goes on.
        if (!process.stdin.isTTY)
          secretFromStdin().then(
            (secret) => resolve(secret.reveal()),
            () => {},
          );
      };
      const signal = AbortSignal.any([stop, late, done.signal]);
      awaitPostedSecret(client, at, { signal, onListening }).then(resolve, reject);
    });
  } catch (error) {
    if (stop.aborted) throw new CliError('Cancelled.', EXIT.interrupted);
    throw late.aborted ? new CliError(`${profile.title} posted no secret. Check that it can reach the URL.`) : error;
  } finally {
    done.abort();
    process.stdin.destroy();
  }
}
