import { type CatchUp, catchUpOf } from '../../../api/src/index.js';
import {
  type CatchUpChange,
  catchUpProblem,
  checked,
  ConnectionChange,
  InputError,
} from '../../../api/src/documents/index.js';
import { importPublicKek, sealCredential } from '../../../secrets/src/index.js';
import type { ApiClient } from '../client.js';

/** The address of a hook's page of settings at GitHub, which has the same parts as its path in the API. */
const HOOK_PAGE = /^https?:\/\/[^/]+\/(?:organizations\/([^/]+)|([^/]+\/[^/]+))\/settings\/hooks\/(\d+)(?:[/?#].*)?$/;

/** As people type or paste them. A blank one has its default. */
export type CatchUpTexts = { [Name in keyof CatchUp]?: string };

export function catchUpToTexts({ api_url, hook, event_types }: CatchUp): Required<CatchUpTexts> {
  return { api_url: api_url ?? '', hook: hook ?? '', event_types: event_types?.join(', ') ?? '' };
}

/** Throws what is wrong with them for this source. */
export function catchUpFromTexts(source: { connector: string; broker: string | null }, texts: CatchUpTexts): CatchUp {
  const hook = texts.hook?.trim().replace(/^\/|\/$/g, '');
  const [, organization, repository, id] = HOOK_PAGE.exec(hook ?? '') ?? [];
  const types = texts.event_types?.split(/[\s,]+/).filter(Boolean);
  const settings = catchUpOf({
    api_url: texts.api_url?.trim(),
    hook: id ? `${organization ? `orgs/${organization}` : `repos/${repository}`}/hooks/${id}` : hook,
    event_types: types?.length ? types : null,
  });
  checked(ConnectionChange, { catch_up: settings }, ({ catch_up }) => catchUpProblem(source, catch_up!));
  return settings;
}

/** The `catch_up` to send. The token is sealed on this machine; without one, the stored token stays. */
export async function sealCatchUp(client: ApiClient, settings: CatchUp, token?: string): Promise<CatchUpChange> {
  if (token === undefined) return settings;
  const tidy = token.trim().replace(/^Bearer\s+/i, '');
  if (tidy.startsWith('whsec_'))
    throw new InputError("That is a webhook's signing secret; catching up needs an API key");
  if (!/^[!-~]{1,4096}$/.test(tidy)) throw new InputError('A token is one word of printable ASCII');
  const kek = await importPublicKek((await client.call('readInfo', {})).kek_public_key);
  return { ...settings, credential: await sealCredential(kek, client.options.workspaceId, tidy) };
}
