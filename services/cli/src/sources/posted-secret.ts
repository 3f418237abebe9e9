import type { InSubscription } from '#libs/api';
import { MINUTE_MS, type Secret } from '#libs/model';
import { pause, stopSignal } from '#libs/runtime';
import { generateKek, Keyring } from '#libs/secrets/keyring';
import type { Profile } from '#libs/vendors';
import type { Client } from '../shared/client.js';
import { CliError, EXIT } from '../shared/failure.js';
import { secretFromStdin } from '../shared/input.js';
import { note } from '../shared/output.js';

const WAIT_MINUTES = 15;
const POLL_MS = 250;

/**
 * Waits for a vendor that posts its secret to the URL. The gateway seals it to a key pair that only this process
 * holds, so the control plane passes it on unread. A secret that is piped in ends the wait.
 */
export async function awaitPostedSecret(
  client: Client,
  profile: Profile,
  at: InSubscription,
  listening: () => void,
): Promise<Secret> {
  const { publicPem, privatePem } = generateKek();
  const keyring = await Keyring.fromPem(privatePem);
  const ask = async (): Promise<Secret | undefined> => {
    const { sealed_secret } = await client.call('captureSecret', { ...at, body: { public_key: publicPem } });
    return sealed_secret ? keyring.open(at.workspace_id, sealed_secret) : undefined;
  };
  const stop = stopSignal();
  const deadlineMs = Date.now() + WAIT_MINUTES * MINUTE_MS;
  let piped: Secret | undefined;
  if (!process.stdin.isTTY)
    secretFromStdin().then(
      (secret) => (piped = secret),
      () => undefined,
    );

  try {
    await ask();
    listening();
    note(`Waiting up to ${WAIT_MINUTES} minutes for ${profile.title} to post its secret there. Ctrl-C cancels.`);
    while (!stop.aborted && Date.now() < deadlineMs) {
      const secret = piped ?? (await ask());
      if (secret) return secret;
      await pause(POLL_MS, stop);
    }
  } finally {
    process.stdin.destroy();
  }
  if (stop.aborted) throw new CliError('Cancelled.', EXIT.interrupted);
  throw new CliError(`${profile.title} posted no secret. Check that it can reach the URL.`);
}
