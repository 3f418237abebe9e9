import { isLoopback } from '#libs/runtime';
import { hasSharedSecret, type Profile, urlWithSecret } from '#libs/vendors';
import { commandInWorkspace, commandName, note, print } from '../shared/output.js';

export interface Added {
  connection_id: string;
  subscription_id: string;
  routine_id: string;
  url: string;
  /** Only a secret that the user has yet to give the vendor: one that this command made or captured. */
  secret: string | null;
  /** What Meta's form calls the verify token. */
  verify_token: string | null;
  /** Null where the key works until it is rotated. */
  key_expires_at: string | null;
}

/** What the user needs before turning to the vendor's settings. */
export function explainUrl(profile: Profile, url: string): void {
  note(`Where the URL goes: ${profile.setup.url}`);
  if (!isLoopback(new URL(url))) return;
  const { origin } = new URL(url);
  note(
    `Only this machine reaches that URL. For a public one, put an HTTPS proxy in front of ${origin}, or run a tunnel\n` +
      `such as "cloudflared tunnel --url ${origin}". The path stays the same. To have Hookwell print that address,\n` +
      `set HOOKWELL_PUBLIC_URL for the server or give --public-url. Or use a relay: see "${commandName()} relay --help".`,
  );
}

export function explainAdded(profile: Profile, added: Added, workspaceId: string): void {
  if (added.secret) print(`Secret:  ${added.secret}`);
  const whole = added.secret && urlWithSecret(profile, added.url, added.secret);
  if (whole) print(`URL with the secret: ${whole}`);
  if (added.verify_token) print(`Verify token: ${added.verify_token}`);
  if (added.secret) note(`Where the secret goes: ${profile.setup.secret}\nThe secret is shown only now.`);
  if (added.key_expires_at) note(`\nRotate the key before ${added.key_expires_at.slice(0, 10)}, when it expires.`);
  if (profile.notes) note(profile.notes);
  note(`\nIts events go to the NATS subject hookwell.runs.${workspaceId}.${added.routine_id}`);
  const trial = hasSharedSecret(profile.scheme)
    ? commandInWorkspace(`send ${added.connection_id}`)
    : `send a test event from ${profile.title}`;
  note(`To try it: ${trial}`);
}
