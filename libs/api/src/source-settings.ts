// A new setting of a source is a field and a row here, and a validator in documents/connection.ts. The event store, the
// CLI, `apply`, `export` and the console work from the row.

export const KEY_POLICIES = ['renew', 'expire'] as const;
export type KeyPolicy = (typeof KEY_POLICIES)[number];

/** A fixed answer to each verified event. By default 200, with no body, as plain text. */
export interface SourceResponse {
  status?: number;
  content_type?: string;
  body?: string;
}

export interface SourceSettings {
  /** False keeps only the bodies that start a run. */
  keep_bodies: boolean;
  /** With `renew` the current key works until it is rotated. With `expire` it ends at its `not_after`. */
  key_policy: KeyPolicy;
  /** The largest body. Null is the vendor's documented maximum, or else `HOOKWELL_MAX_BODY_BYTES`; a read has that number. */
  max_body_bytes: number | null;
  /** Request headers to store, filter on and pass on, beside the vendor's event headers. */
  keep_headers: string[];
  /** A path of the gateway at which the source also receives. */
  path: string | null;
  /** Null is the answer that the vendor expects. */
  response: SourceResponse | null;
  /** A shorter life for its bodies. Null is the installation's `HOOKWELL_RETENTION_DAYS`. */
  retention_days: number | null;
  /** JSON Pointers whose values only an admin sees. */
  mask: string[];
}

export type SourceSettingName = keyof SourceSettings;

export interface SourceSetting<Value = unknown> {
  /** Where the REST API is given none, and for a source that was stored before the setting existed. */
  default: Value;
  /** Its label, in a form or a list of facts. */
  title: string;
  help: string;
  /** How a person enters it: one of some values, each with its meaning in words, or free text of a format. */
  input: readonly (readonly [Value, string])[] | 'text' | 'number' | 'list' | 'json';
}

export const SOURCE_SETTINGS: { [Name in SourceSettingName]: SourceSetting<SourceSettings[Name]> } = {
  keep_bodies: {
    default: true,
    title: 'Bodies kept',
    help: 'A kept body can be searched, replayed and backfilled.',
    input: [
      [true, 'all'],
      [false, 'only those that start a run'],
    ],
  },
  key_policy: {
    default: 'expire',
    title: 'Key policy',
    help: 'What arrives under an expired key is held, and starts nothing until it is released.',
    input: [
      ['renew', 'works until it is rotated'],
      ['expire', 'expires after 30 days'],
    ],
  },
  max_body_bytes: {
    default: null,
    title: 'Largest body',
    help: "In bytes, up to 32 MiB. By default, the vendor's documented maximum.",
    input: 'number',
  },
  keep_headers: {
    default: [],
    title: 'Headers kept',
    help: "More request headers to store, filter on and pass on, beside the vendor's event headers.",
    input: 'list',
  },
  path: {
    default: null,
    title: 'Own path',
    help: 'It also receives at this path of the gateway, such as /hooks/stripe.',
    input: 'text',
  },
  response: {
    default: null,
    title: 'Answer',
    help: 'A fixed 2xx answer to each event, such as {"status":200,"content_type":"text/xml","body":"<Response/>"}.',
    input: 'json',
  },
  retention_days: {
    default: null,
    title: 'Days that bodies are kept',
    help: "Its bodies are erased after this many days. By default, the installation's retention period.",
    input: 'number',
  },
  mask: {
    default: [],
    title: 'Masked values',
    help: 'Pointers whose values only an admin sees, such as /customer/email or /items/*/address.',
    input: 'list',
  },
};

export const SOURCE_SETTING_NAMES = Object.keys(SOURCE_SETTINGS) as SourceSettingName[];

/** Every setting as the user chose it: as given, or its default where it is absent, null or only shown by a read. */
export function sourceSettingsOf(given: {
  [Name in SourceSettingName | 'max_body_bytes_is_default']?: unknown;
}): SourceSettings {
  const chosen = given.max_body_bytes_is_default ? { ...given, max_body_bytes: null } : given;
  const entries = SOURCE_SETTING_NAMES.map((name) => [name, chosen[name] ?? SOURCE_SETTINGS[name].default]);
  return Object.fromEntries(entries) as SourceSettings;
}

/** The largest body that a source takes. `installationBytes` is `HOOKWELL_MAX_BODY_BYTES`. */
export function maxBodyBytesOf(
  source: SourceSettings,
  vendorBytes: number | undefined,
  installationBytes: number,
): number {
  return source.max_body_bytes ?? Math.max(vendorBytes ?? 0, installationBytes);
}

export { keyExpiryMs } from '#libs/model';
