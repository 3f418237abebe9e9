import { readFileSync } from 'node:fs';
import { type Authenticator, type ConnectionOptions, credsAuthenticator, nkeyAuthenticator } from 'nats';
import { SetupError } from '#libs/model';
import { required, type Settings, SETTINGS } from '#libs/runtime';

type FileSetting = 'natsCaFile' | 'natsCertFile' | 'natsKeyFile' | 'natsCredsFile';

function readable(settings: Settings, key: FileSetting): string | undefined {
  const file = settings[key];
  try {
    if (file) readFileSync(file);
    return file;
  } catch (cause) {
    throw new SetupError(`${SETTINGS[key].name} names a file that cannot be read.`, { cause });
  }
}

function authenticatorIn(file: string): Authenticator {
  const text = readFileSync(file, 'utf8').trim();
  return (text.startsWith('SU') ? nkeyAuthenticator : credsAuthenticator)(Buffer.from(text));
}

/** Where the broker is, and how to sign in. The client ignores credentials in a URL, so they are taken out here. */
export function addressOf(settings: Settings): ConnectionOptions {
  const servers = required(settings, 'natsUrl')
    .reveal()
    .split(',')
    .map((text) => URL.parse(text.trim()));
  const [first] = servers;
  if (!first || servers.includes(null)) throw new SetupError('HOOKWELL_NATS_URL is not a list of URLs.');
  const [user, pass] = [decodeURIComponent(first.username), decodeURIComponent(first.password)];
  const credsFile = readable(settings, 'natsCredsFile');
  // By name, so that the client reads a renewed certificate when it next connects.
  const tls = {
    caFile: readable(settings, 'natsCaFile'),
    certFile: readable(settings, 'natsCertFile'),
    keyFile: readable(settings, 'natsKeyFile'),
  };
  return {
    servers: servers.map((server) => server!.host),
    ...(pass ? { user, pass } : { token: user || undefined }),
    ...(credsFile ? { authenticator: authenticatorIn(credsFile) } : {}),
    ...(first.protocol === 'tls:' || Object.values(tls).some(Boolean) ? { tls } : {}),
  };
}
