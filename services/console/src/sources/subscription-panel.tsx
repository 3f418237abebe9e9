import type { ReactNode } from 'react';
import { type Source, type Subscription, subscriptionUrl } from '#libs/api';
import { TRUST } from '#libs/model';
import { useSession } from '../session/session.js';
import { Opens } from '../ui/dialog.js';
import { Facts } from '../ui/facts.js';
import { Panel } from '../ui/page.js';
import { Time } from '../ui/text.js';
import { hasExpired, KeyState } from './key-state.js';
import { RotateDialog } from './rotate-dialog.js';
import { profileOf } from './vendor.js';
import { WebhookUrl } from './webhook-url.js';

export function SubscriptionPanel({ source, subscription }: { source: Source; subscription: Subscription }): ReactNode {
  const { info, workspaceId, can } = useSession();
  const { subscription_id, notification_url, current_key, previous_key, spec } = subscription;
  const profile = profileOf(source);
  const at = { workspace_id: workspaceId, connection_id: source.connection_id, subscription_id };
  const rotate = can('connection.manage') && (
    <Opens label="Rotate key" className={hasExpired(current_key) ? 'primary' : undefined}>
      {(close) => <RotateDialog source={source} subscription={subscription} onClose={close} />}
    </Opens>
  );
  return (
    <Panel title={source.subscriptions.length > 1 ? subscription_id : 'URL and key'} actions={rotate}>
      <WebhookUrl
        url={notification_url ?? (info.gateway_url && subscriptionUrl(info.gateway_url, at))}
        where={profile.setup.url}
      />
      <Facts
        of={{
          Key: (
            <span className="row">
              <KeyState of={current_key} /> <code className="muted">{current_key.version}</code>
            </span>
          ),
          'Previous key': previous_key && !hasExpired(previous_key) && (
            <>
              Accepted too until <Time at={previous_key.not_after} />
            </>
          ),
          Signature: <code>{spec.header}</code>,
          Proves: TRUST[profile.trust],
          Bodies: source.keep_bodies ? 'All are kept, encrypted.' : 'Only those that start a run are kept.',
        }}
      />
    </Panel>
  );
}
