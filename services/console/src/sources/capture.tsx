import { type ReactNode, useEffect, useEffectEvent, useState } from 'react';
import type { Source, Subscription } from '#libs/api';
import { open } from '#libs/secrets/open';
import { useSession } from '../session/session.js';
import { Problem } from '../ui/notice.js';
import { oneTimeKeys } from './keys.js';
import { profileOf } from './vendor.js';

const ASK_EVERY_MS = 500;
const MAX_ASKS = 1000;

interface CaptureProps {
  source: Source;
  subscription: Subscription;
  onSecret: (secret: string) => void;
}

/**
 * Waits for a vendor that posts its secret to the URL. The gateway listens only while this asks, and seals the secret
 * to a key of this page, so the control plane passes it on unread. It goes on asking while the tab is hidden, since
 * the user is then at the vendor's.
 */
export function Capture({ source, subscription: { subscription_id }, onSecret }: CaptureProps): ReactNode {
  const { client, workspaceId } = useSession();
  const [listening, setListening] = useState(false);
  const [error, setError] = useState<Error | null>(null);
  const found = useEffectEvent(onSecret);
  const { connection_id } = source;

  useEffect(() => {
    const stop = new AbortController();
    const listen = async (): Promise<void> => {
      const { privateKey, publicPem } = await oneTimeKeys();
      const question = { connection_id, subscription_id, body: { public_key: publicPem }, signal: stop.signal };
      for (let asked = 0; asked < MAX_ASKS; asked++) {
        const { sealed_secret } = await client.call('captureSecret', question);
        const secret = sealed_secret && (await open(privateKey, workspaceId, sealed_secret));
        if (secret) return found(secret.reveal());
        setListening(true);
        await new Promise((resolve) => setTimeout(resolve, ASK_EVERY_MS));
      }
      throw new Error('No secret came. Check that the vendor can reach the URL, then rotate the key to wait again');
    };
    listen().catch((failure: Error) => stop.signal.aborted || setError(failure));
    return () => stop.abort();
  }, [client, workspaceId, connection_id, subscription_id]);

  if (error) return <Problem error={error} />;
  return (
    <p className="row">
      <span className={listening ? 'pulse on' : 'pulse'} />
      {listening
        ? `Waiting for ${profileOf(source).title} to post its secret. Give it the URL now, and keep this page open.`
        : 'Starting…'}
    </p>
  );
}
