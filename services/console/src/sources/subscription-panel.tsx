import type { ReactNode } from 'react';
import { type KeyWindow, type Source, type Subscription, subscriptionUrl } from '#libs/api';
import { TRUST } from '#libs/model';
import { useSession } from '../session/session.js';
import { Opens } from '../ui/dialog.js';
import { Facts } from '../ui/facts.js';
import { Panel } from '../ui/page.js';
import { Time } from '../ui/text.js';
import { hasExpired, KeyState } from './key-state.js';
import { RotateDialog } from './rotate-dialog.js';
import { settingFacts } from './settings.js';
import { profileOf } from './vendor.js';
import { WebhookUrl } from './webhook-url.js';

function EarlierKey({ of: { not_after, held_until } }: { of: KeyWindow }): ReactNode {
  const accepted = Date.parse(not_after) > Date.now();
  return (
    <div>
      {accepted ? 'Accepted too until' : 'What it verifies is held until'}{' '}
      <Time at={accepted ? not_after : held_until!} />
    </div>
  );
}

export function SubscriptionPanel({ source, subscription }: { source: Source; subscription: Subscription }): ReactNode {
  const { info, workspaceId, can } = useSession();
  const { subscription_id, notification_url, current_key, previous_key, older_keys = [], spec } = subscription;
  const profile = profileOf(source);
  const at = { workspace_id: workspaceId, connection_id: source.connection_id, subscription_id };
  const earlier = (previous_key ? [previous_key, ...older_keys] : []).filter(
    ({ not_after, held_until }) => Date.parse(held_until ?? not_after) > Date.now(),
  );
  const rotate = can('connection.manage') && (
    <Opens label="Rotate key" className={hasExpired(source, current_key) ? 'primary' : undefined}>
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
              <KeyState source={source} current={current_key} /> <code className="muted">{current_key.version}</code>
            </span>
          ),
          'Previous key': earlier.length > 0 && earlier.map((key) => <EarlierKey key={key.version} of={key} />),
          Signature: <code>{spec.header}</code>,
          Proves: TRUST[profile.trust],
          ...settingFacts(source),
        }}
      />
    </Panel>
  );
}
