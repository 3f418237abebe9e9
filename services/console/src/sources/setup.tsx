import { Check } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { Source } from '#libs/api';
import { notificationUrlProblem } from '#libs/api/documents';
import type { ApiClient } from '#libs/client';
import { addStreamRoutine, installKey, urlOf } from '#libs/client/sources';
import { isPlaceholder } from '#libs/model';
import { useAction } from '../session/hooks.js';
import { useSession } from '../session/session.js';
import { TextField } from '../ui/fields.js';
import { Form, Submit } from '../ui/form.js';
import { Notice, Problem } from '../ui/notice.js';
import { Panel } from '../ui/page.js';
import { Step } from '../ui/steps.js';
import { Capture } from './capture.js';
import { FirstEvent } from './first-event.js';
import { HandOver } from './hand-over.js';
import { useMintedKeys } from './minted-keys.js';
import { CannotSeal, SecretField, suggestedSecret } from './secret-field.js';
import { profileOf } from './vendor.js';
import { WebhookUrl } from './webhook-url.js';

/**
 * The URL comes first, because many vendors give the secret only once they have it. Where the user chooses the secret
 * it comes second, so that it already answers the test event which a vendor such as GitHub sends at once.
 */
export function Setup({ source, onDone }: { source: Source; onDone: () => void }): ReactNode {
  const session = useSession();
  const profile = profileOf(source);
  const posted = profile.setup.secretFrom === 'webhook';
  // The URL has to answer before its key exists, so it starts with one that nobody knows.
  const opensFirst = posted || profile.setup.urlFirst;
  const [subscription] = source.subscriptions;
  const { gateway_url } = session.info;
  const asksForBase = profile.signsUrl && !gateway_url?.startsWith('https:');
  const [typedBase, setTypedBase] = useState('');
  const path = urlOf(session.client, { profile, connection: source, publicUrl: '' });
  const base = subscription?.notification_url?.replace(path, '') ?? (asksForBase ? typedBase : (gateway_url ?? ''));
  const secretFirst = profile.setup.secretFrom === 'user' && !opensFirst && !asksForBase;
  const [secret, setSecret] = useState(() => suggestedSecret(profile));

  const draft = { profile, connection: source, publicUrl: base.trim().replace(/\/+$/, '') };
  const url = urlOf(session.client, draft);
  const urlProblem = profile.signsUrl && notificationUrlProblem(url)?.replace('notification_url', 'The public address');
  const key = subscription?.current_key;
  const keyed = key !== undefined && !isPlaceholder(key);
  // Another tab may have another secret, and either may be saved first.
  const minted = useMintedKeys();
  const savedHere = minted.secretOf(key);
  const send = (client: ApiClient, given: string | null): Promise<unknown> =>
    installKey(client, draft, given, {
      query: key ? { version: key.version } : { only_new: 'true' },
      onMinted: (made) => minted.remember(made, given ?? ''),
    });
  const save = useAction(async (client) => {
    if (urlProblem) throw new Error(urlProblem);
    await send(client, opensFirst ? null : secret.trim());
    await addStreamRoutine(client, draft);
  });
  const install = useAction<string>(send);
  const replace = useAction((client) => send(client, secret.trim()));

  const urlStep = (
    <Step
      mark={secretFirst ? 2 : keyed ? Check : 1}
      tone={secretFirst ? (keyed ? 'info' : 'plain') : keyed ? 'good' : 'info'}
      title={`Give ${profile.title} this URL`}
    >
      {asksForBase && !subscription && (
        <TextField
          label="The gateway's public address"
          hint={`${profile.title} signs the URL that it posts to, so it must be exact, and HTTPS.`}
          placeholder="https://hooks.example.com"
          value={base}
          onChange={setTypedBase}
          mono
        />
      )}
      {!urlProblem && (subscription || !secretFirst) && (
        <WebhookUrl url={base ? url : null} where={profile.setup.url} />
      )}
      {!subscription && !secretFirst && <Notice tone="info">It answers 404 until you have taken the next step.</Notice>}
    </Step>
  );
  const secretForm = opensFirst ? (
    <>
      <CannotSeal />
      <p className="muted">
        {posted
          ? `${profile.title} posts its secret to the URL, once. Hookwell takes it only while this page waits for it.`
          : `${profile.title} tests the URL before it gives the secret. Open the URL first, then save it there.`}
      </p>
    </>
  ) : (
    <SecretField profile={profile} value={secret} onChange={setSecret} />
  );
  return (
    <div className="narrow">
      <Panel title="Set up">
        <ol className="steps">
          {!secretFirst && urlStep}
          <Step
            mark={keyed ? Check : secretFirst ? 1 : 2}
            tone={keyed ? 'good' : 'info'}
            title={keyed ? 'The secret is sealed' : 'Add the secret'}
          >
            {keyed && savedHere !== undefined && <HandOver profile={profile} secret={savedHere} />}
            {keyed && savedHere === undefined && (
              <Notice tone="warn">
                The secret may have been saved in another tab or by someone else, so this page cannot show it. If nobody
                has it, finish and rotate the key.
              </Notice>
            )}
            {!keyed && subscription && !posted && (
              <Form action={replace}>
                <SecretField profile={profile} value={secret} onChange={setSecret} />
                <Submit action={replace}>Seal and save</Submit>
              </Form>
            )}
            {!keyed && subscription && posted && (
              <Capture source={source} subscription={subscription} onSecret={install.mutate} />
            )}
            {!subscription && (
              <Form action={save}>
                {secretForm}
                <Submit action={save} disabled={!isSecureContext}>
                  {posted ? 'Wait for the secret' : opensFirst ? 'Open the URL' : 'Seal and save'}
                </Submit>
              </Form>
            )}
            {savedHere !== undefined && <Problem error={save.error} />}
            {!keyed && <Problem error={install.error} />}
          </Step>
          {secretFirst && urlStep}
          {keyed ? (
            <FirstEvent source={source} onDone={onDone} />
          ) : (
            <Step mark={3} tone="plain" title="Watch the first event arrive" />
          )}
        </ol>
      </Panel>
    </div>
  );
}
