import type { ReactNode } from 'react';
import type { ApiClient } from '#libs/client';
import { useAction } from '../session/hooks.js';
import { FormDialog, Opens } from '../ui/dialog.js';
import { ShownOnce } from '../ui/shown-once.js';

export interface Secrets {
  secret?: string;
  target_secret?: string;
}

export function hasSecrets(made?: Secrets): boolean {
  return Boolean(made?.secret ?? made?.target_secret);
}

export function SecretsDialog({
  made: { secret, target_secret },
  onClose,
}: {
  made: Secrets;
  onClose: () => void;
}): ReactNode {
  const secrets = [
    secret && {
      label: 'secret',
      value: secret,
      use: "Put this in the sender's secret store. It signs requests to the routine's URL.",
    },
    target_secret && {
      label: 'target secret',
      value: target_secret,
      use: 'Give this to your endpoint. It verifies what Hookwell posts there.',
    },
  ].filter((each) => typeof each === 'object');
  return <ShownOnce title="Copy the secret" secrets={secrets} onClose={onClose} />;
}

interface RenewProps {
  label: string;
  make: (client: ApiClient) => Promise<Secrets>;
  /** What becomes of the old one. */
  children: ReactNode;
}

function RenewDialog({ label, make, children, onClose }: RenewProps & { onClose: () => void }): ReactNode {
  const action = useAction(make);
  if (action.data) return <SecretsDialog made={action.data} onClose={onClose} />;
  return (
    <FormDialog title={`${label}?`} submit={label} action={action} onClose={onClose}>
      <p>{children}</p>
    </FormDialog>
  );
}

export function RenewSecret(props: RenewProps): ReactNode {
  return <Opens label={props.label}>{(close) => <RenewDialog {...props} onClose={close} />}</Opens>;
}
