import { type ReactNode, useEffect, useEffectEvent, useState } from 'react';
import type { Source, Subscription } from '#libs/api';
import { awaitPostedSecret } from '#libs/client/sources';
import { MINUTE_MS } from '#libs/model';
import { useSession } from '../session/session.js';
import { Problem } from '../ui/notice.js';
import { profileOf } from './vendor.js';

const WAIT_MS = 15 * MINUTE_MS;
const NONE_CAME = 'No secret came. Check that the vendor can reach the URL, then reload this page and wait again';

interface CaptureProps {
  source: Source;
  subscription: Subscription;
  onSecret: (secret: string) => void;
}

/** Waits for a vendor that posts its secret to the URL, also while the tab is hidden: the user is then at the vendor's. */
export function Capture({ source, subscription: { subscription_id }, onSecret }: CaptureProps): ReactNode {
  const { client } = useSession();
  const [listening, setListening] = useState(false);
  const [error, setError] = useState<Error | null>(null);
  const found = useEffectEvent(onSecret);
  const { connection_id } = source;

  useEffect(() => {
    const stop = new AbortController();
    const late = AbortSignal.timeout(WAIT_MS);
    const waiting = { signal: AbortSignal.any([stop.signal, late]), onListening: () => setListening(true) };
    awaitPostedSecret(client, { connection_id, subscription_id }, waiting).then(
      (secret) => found(secret),
      (failure: Error) => stop.signal.aborted || setError(late.aborted ? new Error(NONE_CAME) : failure),
    );
    return () => stop.abort();
  }, [client, connection_id, subscription_id]);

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
