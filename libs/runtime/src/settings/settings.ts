import { readFileSync } from 'node:fs';
import { isIPv6 } from 'node:net';
import { join } from 'node:path';
import envPaths from 'env-paths';
import { SetupError } from '#libs/model';
import { SERVICES } from '../accounts/services.js';
import type { ServerUrls } from '../accounts/urls.js';
import { type Setting, SETTINGS } from './table.js';

type Table = typeof SETTINGS;
type ValueOf<Entry extends Setting> = NonNullable<ReturnType<Entry['format']['read']>>;
type Given = {
  readonly [Key in keyof Table]: ValueOf<Table[Key]> | (Table[Key] extends { default: unknown } ? never : undefined);
};

/** The settings that can be overridden for one service, so that each has its own credentials in a shared process. */
const OWN = ['databaseUrl', 'natsUrl'] as const;
type Own = Partial<Pick<Given, (typeof OWN)[number]>>;

export type Settings = Given & { readonly own: Readonly<Record<string, Own>> } & Readonly<
    Record<
      'dataDir' | 'publicUrl' | 'apiUrl' | 'runsUrl' | 'kekPublicFile' | 'kekPrivateFile' | 'ledgerKeyFile',
      string
    >
  >;

/** A setting's text, from its variable or from the file that `NAME_FILE` names. */
function textOf(name: string, env: NodeJS.ProcessEnv): string | undefined {
  const [text, file] = [env[name]?.trim(), env[`${name}_FILE`]?.trim()];
  if (!file) return text;
  if (text) throw new SetupError(`Set ${name} or ${name}_FILE, not both.`);
  let stored: string;
  try {
    stored = readFileSync(file, 'utf8').trim();
  } catch (cause) {
    throw new SetupError(`${name}_FILE names a file that cannot be read.`, { cause });
  }
  if (!stored) throw new SetupError(`${name}_FILE names an empty file.`);
  return stored;
}

function readSetting(setting: Setting, env: NodeJS.ProcessEnv): unknown {
  const text = textOf(setting.name, env);
  if (!text) return setting.default;
  const value = setting.format.read(text);
  if (value === undefined) throw new SetupError(`${setting.name} must be ${setting.format.expected}.`);
  return value;
}

/** The variable that overrides a setting for one service, such as `HOOKWELL_INGEST_NATS_URL`. */
function ownName(service: string, key: (typeof OWN)[number]): string {
  return SETTINGS[key].name.replace('_', `_${service.toUpperCase()}_`);
}

function readOwn(service: string, env: NodeJS.ProcessEnv): Own {
  const read = OWN.map((key) => [key, readSetting({ ...SETTINGS[key], name: ownName(service, key) }, env)]);
  return Object.fromEntries(read.filter(([, value]) => value !== undefined)) as Own;
}

/** The variables that override one service's URLs with these, and clear its other overrides. */
export function ownEnvironment(service: string, urls: ServerUrls): Record<string, string> {
  return Object.fromEntries(
    OWN.flatMap((key) => [
      [ownName(service, key), urls[key] ?? ''],
      [`${ownName(service, key)}_FILE`, ''],
    ]),
  );
}

export function settingsFor(service: string, settings: Settings): Settings {
  return { ...settings, ...settings.own[service] };
}

export function readSettings(env: NodeJS.ProcessEnv = process.env): Settings {
  const given = Object.fromEntries(
    Object.entries(SETTINGS).map(([key, setting]) => [key, readSetting(setting, env)]),
  ) as Given;
  const dataDir = given.dataDir ?? envPaths('hookwell', { suffix: '' }).data;
  return {
    ...given,
    own: Object.fromEntries(SERVICES.map((service) => [service, readOwn(service, env)])),
    dataDir,
    publicUrl: given.publicUrl ?? listenerUrl(given.host, given.gatewayPort),
    apiUrl: given.apiUrl ?? listenerUrl(given.host, given.apiPort),
    runsUrl: given.runsUrl ?? listenerUrl(given.host, given.runsPort),
    kekPublicFile: given.kekPublicFile ?? join(dataDir, 'kek.public.pem'),
    kekPrivateFile: given.kekPrivateFile ?? join(dataDir, 'kek.private.pem'),
    ledgerKeyFile: given.ledgerKeyFile ?? join(dataDir, 'ledger.private.pem'),
  };
}

/** A setting that has no default and that the caller cannot do without. */
export function required<Key extends keyof Table>(settings: Settings, key: Key): NonNullable<Settings[Key]> {
  const value = settings[key];
  if (value === undefined) throw new SetupError(`Set ${SETTINGS[key].name}. ${SETTINGS[key].description}`);
  return value;
}

/** The URL at which this machine reaches one of its own listeners. */
export function listenerUrl(host: string, port: number): string {
  const reachable = host === '0.0.0.0' || host === '::' ? '127.0.0.1' : host;
  return `http://${isIPv6(reachable) ? `[${reachable}]` : reachable}:${port}`;
}
