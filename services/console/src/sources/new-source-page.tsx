import { useQueryClient } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { SOURCE_SETTING_NAMES, SOURCE_SETTINGS } from '#libs/api';
import { NEW_SOURCE_SETTINGS } from '#libs/client';
import { connectionOf, createSource } from '#libs/client/sources';
import { compileSender, type Profile, searchProfiles } from '#libs/vendors';
import { useAction, useApi } from '../session/hooks.js';
import { useSession } from '../session/session.js';
import { FormDialog } from '../ui/dialog.js';
import { TextField } from '../ui/fields.js';
import { Link, useGo } from '../ui/link.js';
import { Notice } from '../ui/notice.js';
import { Page } from '../ui/page.js';
import { SearchBox } from '../ui/search-box.js';
import { CannotSeal } from './secret-field.js';
import { NameField, SettingFields, settingsOf, type SettingTexts } from './settings.js';
import { Monogram } from './vendor.js';

/** Adding a source asks only for the settings that are a choice. The rest are on the source's page. */
const CHOICES = SOURCE_SETTING_NAMES.filter((name) => typeof SOURCE_SETTINGS[name].input !== 'string');

function NameDialog({ profile, onClose }: { profile: Profile; onClose: () => void }): ReactNode {
  const [name, setName] = useState(profile.title);
  const [upstreamId, setUpstreamId] = useState('');
  const [texts, setTexts] = useState<SettingTexts>({});
  const go = useGo();
  const cache = useQueryClient();
  const action = useAction(async (client) => {
    const choices = { name: name.trim(), upstreamId: upstreamId.trim() || undefined, settings: settingsOf(texts) };
    const made = await createSource(client, connectionOf(profile, choices));
    await cache.invalidateQueries();
    go(`/sources/${made.connection_id}`);
  });
  return (
    <FormDialog title={`Add ${profile.title}`} submit="Get its URL" action={action} onClose={onClose}>
      <NameField value={name} onChange={setName} />
      {profile.broker && (
        <TextField
          label={`${profile.title}'s id for the connection`}
          path="upstream_connection_id"
          hint="Events for any other connection are left out."
          value={upstreamId}
          onChange={setUpstreamId}
          required
          mono
        />
      )}
      <SettingFields names={CHOICES} stored={NEW_SOURCE_SETTINGS} texts={texts} onChange={setTexts} />
      {profile.notes && <Notice tone="info">{profile.notes}</Notice>}
    </FormDialog>
  );
}

function Vendors(): ReactNode {
  const [typed, setTyped] = useState('');
  const [chosen, setChosen] = useState<Profile>();
  const own = (useApi('listSenders', {}).data?.profiles ?? []).map((sender) => compileSender(sender.provider, sender));
  const fitting = [...searchProfiles(typed, own), ...searchProfiles(typed)];
  return (
    <>
      <CannotSeal />
      <form
        onSubmit={(event) => {
          event.preventDefault();
          setChosen(fitting[0]);
        }}
      >
        <SearchBox placeholder="Find a vendor" value={typed} onChange={setTyped} autoFocus />
      </form>
      <div className="vendors">
        {fitting.map((profile) => (
          <button key={profile.name} onClick={() => setChosen(profile)}>
            <Monogram profile={profile} />
            {profile.title}
          </button>
        ))}
      </div>
      <p className="muted">
        Not here? Try Standard Webhooks, or <Link to="/sources/senders/new">define a sender of your own</Link>. For a
        sender that you write yourself, <Link to="/routines/new">make a routine with its own URL</Link>.
      </p>
      {chosen && <NameDialog profile={chosen} onClose={() => setChosen(undefined)} />}
    </>
  );
}

export function NewSourcePage(): ReactNode {
  return (
    <Page title="Add source" parent={{ title: 'Sources', to: '/sources' }} about="Who sends the webhooks?">
      {useSession().can('connection.manage') ? (
        <Vendors />
      ) : (
        <Notice tone="info">Only an admin can add a source.</Notice>
      )}
    </Page>
  );
}
