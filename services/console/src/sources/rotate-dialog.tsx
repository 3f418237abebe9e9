import { type ReactNode, useState } from 'react';
import type { Source, Subscription } from '#libs/api';
import { rotationTo } from '#libs/client/sources';
import { useAction } from '../session/hooks.js';
import { ConflictNotice, useConflict } from '../ui/conflict.js';
import { Dialog, FormDialog } from '../ui/dialog.js';
import { Facts } from '../ui/facts.js';
import { SelectField } from '../ui/fields.js';
import { Notice } from '../ui/notice.js';
import { toast } from '../ui/toasts.js';
import { Capture } from './capture.js';
import { HandOver, needsHandOver } from './hand-over.js';
import { hasExpired } from './key-state.js';
import { useMintedKeys } from './minted-keys.js';
import { SecretField, suggestedSecret } from './secret-field.js';
import { profileOf } from './vendor.js';

const OVERLAPS = [
  ['86400', 'for a day'],
  ['3600', 'for an hour'],
  ['0', 'not at all: it has leaked'],
] as const;

interface RotateProps {
  source: Source;
  subscription: Subscription;
  onClose: () => void;
}

export function RotateDialog({ source, subscription, onClose }: RotateProps): ReactNode {
  const profile = profileOf(source);
  const [secret, setSecret] = useState(() => suggestedSecret(profile));
  const [overlap, setOverlap] = useState('86400');
  const conflict = useConflict(subscription.current_key, ['version']);
  const minted = useMintedKeys();
  const action = useAction(
    async (client) => {
      const { subscription_id, current_key: replaces } = subscription;
      const body = await rotationTo(client, profile, { secret: secret.trim(), replaces, overlapS: Number(overlap) });
      minted.remember(body.current_key, secret.trim());
      const { warnings } = await client.call('rotateKey', {
        connection_id: source.connection_id,
        subscription_id,
        query: conflict.seen,
        body,
      });
      return { warnings, secret: secret.trim() };
    },
    ({ warnings }) => {
      toast('The new key is in use.');
      if (!needsHandOver(profile) && !warnings) onClose();
    },
  );

  // A request that failed here may still have reached the server.
  const installed = action.isError ? minted.secretOf(subscription.current_key) : action.data?.secret;
  if (installed !== undefined) {
    return (
      <Dialog title={needsHandOver(profile) ? `Now tell ${profile.title}` : 'The key is rotated'} onClose={onClose}>
        {action.data?.warnings?.map((warning) => (
          <Notice key={warning} tone="warn">
            {warning}
          </Notice>
        ))}
        <HandOver profile={profile} secret={installed} />
        <div className="row submit">
          <button className="primary" onClick={onClose}>
            Done
          </button>
        </div>
      </Dialog>
    );
  }
  return (
    <FormDialog title="Rotate the key" submit="Rotate" action={action} onClose={onClose} disabled={!isSecureContext}>
      <SecretField profile={profile} value={secret} onChange={setSecret} />
      {profile.setup.secretFrom === 'webhook' && isSecureContext && !secret && (
        <Capture source={source} subscription={subscription} onSecret={setSecret} />
      )}
      <SelectField
        label="Accept the old secret too"
        hint={
          hasExpired(source, subscription.current_key)
            ? 'It has expired, so what it verifies is held, for you to release afterwards.'
            : 'Events are then not refused while you update the vendor.'
        }
        value={overlap}
        onChange={setOverlap}
        options={OVERLAPS}
      />
      <ConflictNotice conflict={conflict} action={action} show={({ version }) => <Facts of={{ Key: version }} />} />
    </FormDialog>
  );
}
