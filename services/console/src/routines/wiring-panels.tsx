import type { ReactNode } from 'react';
import type { Routine } from '#libs/api';
import { addressOf, signAsOf, TARGET_KINDS } from '#libs/targets';
import { useSession } from '../session/session.js';
import { WebhookUrl } from '../sources/webhook-url.js';
import { Copyable } from '../ui/copy.js';
import { Panel } from '../ui/page.js';
import { RenewSecret } from './secrets.js';

function exampleRequest(url: string): string {
  return String.raw`BODY='{"type":"deployment.completed","data":{"environment":"production"}}'
NOW=$(date +%s); ID=$(openssl rand -hex 16)
SIGNATURE=$(printf %s "$NOW.$ID.$BODY" | openssl dgst -sha256 -hmac "$SECRET" -r | cut -c1-64)
curl '${url}' -H 'Content-Type: application/json' \
  -H "X-OpenBot-Timestamp: $NOW" -H "X-OpenBot-Delivery-Id: $ID" \
  -H "X-OpenBot-Signature: sha256=$SIGNATURE" -d "$BODY"`;
}

export function UrlPanel({ routine: { routine_id, accepted, has_secret, url } }: { routine: Routine }): ReactNode {
  const renew = useSession().can('routine.manage') && accepted && (
    <RenewSecret
      label={has_secret ? 'Regenerate secret' : 'Make the secret'}
      make={(client) => client.call('renewRoutineSecret', { routine_id })}
    >
      {has_secret
        ? 'The old secret stops working at once, so senders are refused until they have the new one.'
        : 'It is shown once.'}
    </RenewSecret>
  );
  return (
    <Panel title="Its URL" actions={renew}>
      <WebhookUrl url={url} />
      {!has_secret && <p className="muted">It has no secret yet, so it refuses every request.</p>}
      <details className="more">
        <summary>How to send a request</summary>
        <div className="stack">
          <p className="muted">
            Post JSON with a <code>type</code> and any <code>data</code>, signed with the secret. To retry, keep the id
            and the body. With the secret in <code>SECRET</code>:
          </p>
          <Copyable label="example" value={exampleRequest(url ?? 'URL')} />
        </div>
      </details>
    </Panel>
  );
}

export function TargetPanel({ routine: { routine_id, target } }: { routine: Routine }): ReactNode {
  const { workspaceId, can } = useSession();
  const address = addressOf(target);
  const signer = TARGET_KINDS[target.type].signerOf?.(target, undefined)?.title ?? signAsOf(target);
  if (address) {
    const renew = signer && can('routine.manage') && (
      <RenewSecret
        label="Regenerate target secret"
        make={async (client) => ({ target_secret: (await client.call('renewTargetSecret', { routine_id })).secret })}
      >
        The old secret signs too for a day, which is your time to update the endpoint.
      </RenewSecret>
    );
    return (
      <Panel title="Its endpoint" actions={renew}>
        <Copyable label="endpoint" value={address} />
        {signer && <p className="muted">Requests are signed with the target secret, as {signer} prescribes.</p>}
      </Panel>
    );
  }
  const pull = target.type === 'pull';
  return (
    <Panel title={pull ? 'Its worker' : 'Its subject'}>
      <div className="field">
        <Copyable
          label={pull ? 'command' : 'subject'}
          value={
            pull
              ? `hookwell work --workspace ${workspaceId} --routine ${routine_id} -- COMMAND`
              : `hookwell.runs.${workspaceId}.${routine_id}`
          }
        />
        <small>
          {pull
            ? "This pipes each run's prompt to a command. Runs queue while no worker is there."
            : 'Read it from the stream HOOKWELL_RUNS with any NATS client.'}
        </small>
      </div>
    </Panel>
  );
}
