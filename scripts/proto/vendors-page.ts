import { MAX_JSON_DEPTH, MINUTE_MS, type Trust } from '#libs/model';
import {
  KEY_CACHE_MS,
  MAX_BATCH_ITEMS,
  MAX_CACHED_KEYS,
  MAX_FORM_FIELDS,
  MAX_LABEL_LENGTH,
  MAX_NEW_FETCHES_A_MINUTE,
  NEW_FETCHES_A_MINUTE,
} from '#libs/signatures';
import {
  type Handshake,
  type Identity,
  isInBody,
  isInQuery,
  type KeySource,
  type NamedHandshake,
  type Place,
  type Profile,
  searchProfiles,
  secretLabel,
  signedPlaces,
  WHOLE_BODY,
  windowOf,
} from '#libs/vendors';

const CONFIRMED: Record<Profile['confirmed']['by'], string> = {
  sdk: 'SDK or source',
  docs: 'docs',
  'second-hand': 'second-hand',
  generic: 'generic',
};

const HANDSHAKES: Record<NamedHandshake, string> = {
  slack: 'A signed `url_verification` gets its challenge back. An `ssl_check` gets an empty 200.',
  zoom: 'A signed `endpoint.url_validation` gets its token, encrypted. An unsigned one gets nothing.',
  twitch: 'A signed challenge is echoed as plain text.',
  discord: 'A signed PING gets the answer of its product; a wrongly signed one gets 401.',
  meta:
    'A GET with the verify token gets its challenge back as plain text. `hookwell add meta` prints the token: the ' +
    'first 32 hex digits of the SHA-256 of `hookwell verify token`, a line feed and the app secret.',
  xero: 'The "intent to receive" gets an empty 200, or an empty 401 where it is wrongly signed.',
  bitbucket: "Data Center's unsigned `diagnostics:ping` gets 200.",
  woocommerce: 'The unsigned `webhook_id` ping gets 200.',
  notion:
    'The posted secret is kept only while `hookwell add notion` waits for it; at any other time it gets 401. The ' +
    'gateway seals it to a one-time key of that command, so the control plane cannot read it.',
};

const GITHUB_UNIQUE =
  ' where it has an id or a time that no other event shares: the four families, a push, a fork, a status, a new ' +
  'comment, release or deployment, a submitted review, and a completed check or workflow';

const code = (text: string): string => `\`${text}\``;
const size = (bytes: number): string => (bytes < 2 ** 20 ? `${bytes / 1024} KiB` : `${bytes / 2 ** 20} MiB`);

function place(at: Place): string {
  if (isInQuery(at)) return `the ${code(at.slice(1))} parameter`;
  if (at === WHOLE_BODY) return 'the body';
  return isInBody(at) ? code(at) : `the ${code(at)} header`;
}

function handshakeOf(handshake: Handshake): string {
  if (typeof handshake === 'string') return HANDSHAKES[handshake];
  if ('visit' in handshake)
    return `A verified ${code(handshake.when.is)} is confirmed by fetching its ${place(handshake.visit)}.`;
  const { method, at, when, signAs, echoAs, isSecret } = handshake;
  if (at === undefined) return `A ${method} gets an empty 200.`;
  const request = `A ${method} with ${place(at)}${when ? ` ${when.at === at ? '' : `and ${place(when.at)} `}set to ${code(when.is)}` : ''}`;
  if (isSecret)
    return `${request} brings the secret. It is kept and echoed only while ${code('hookwell add')} or the console waits for it.`;
  if (signAs) return `${request} gets that value's HMAC, unless the value could be the text of an event.`;
  return `${request} gets that value back${echoAs ? ' in JSON' : ' as plain text'}.`;
}

function signatureOf({ scheme, spec }: Profile): string {
  const how = scheme.jwt
    ? `a JSON Web Token (${scheme.jwt.algorithms.join(', ')})`
    : [scheme.algorithm, scheme.otherAlgorithm].filter(Boolean).join(' or ');
  return `${how} in ${place(spec.header)}${scheme.perItem ? ' of every item' : ''}`;
}

function keyOf(source: KeySource): string {
  if (source.from === 'chain')
    return `The token's certificates must lead to the root whose SHA-256 is ${code(source.rootSha256)}.`;
  if (source.from === 'certificate')
    return `Fetched from ${place(source.at)}, which must match ${code(source.urls.source.replaceAll('\\/', '/'))}.`;
  return `Fetched from ${code(source.url)}.`;
}

function proves({ scheme, signsBody, signsUrl, broker, title }: Profile): string {
  const windowS = windowOf(scheme);
  const when =
    scheme.jwt?.life === 'exp' ? ', in a token that has not expired' : windowS ? `, within ${windowS} s of now` : '';
  const values = signedPlaces(scheme).map(place).join(', ');
  if (values && (!signsBody || scheme.coversEvent)) return `The key's holder signed ${values}${when}.`;
  if (!signsBody)
    return scheme.keySource ? `${title} sent it for this account${when}.` : `The sender knew the secret${when}.`;
  return `${broker ? title : "The key's holder"} signed the body${signsUrl ? ' for this URL' : ''}${when}.`;
}

function cannotProve({ scheme, signsBody, broker, id, type }: Profile): string {
  const [idAt] = id ?? [];
  const typeAt = type === 'github-family' ? 'X-GitHub-Event' : Array.isArray(type) ? (type as Place[])[0] : undefined;
  const gaps = [
    !signsBody && 'that the body is what was sent',
    broker && 'that the vendor behind the broker sent it',
    scheme.account && !scheme.account.at && !scheme.signedBytes.includes('account') && 'that it is for your account',
    !windowOf(scheme) && 'that it is recent',
    signsBody && idAt && !isInBody(idAt) && !scheme.signedId?.includes(idAt) && 'the id, which is a header',
    signsBody &&
      typeAt &&
      !isInBody(typeAt) &&
      (type === 'github-family' ? 'a type outside the four families' : 'the type, which is a header'),
  ].filter(Boolean);
  return gaps.length > 0 ? `${gaps.join('; ')}.`.replace(/^./, (first) => first.toUpperCase()) : '';
}

function knownBy(rule: Identity, { id = [] }: Profile): string {
  const byId = id.slice(0, 1).map(place).join();
  switch (rule.by) {
    case 'id':
      return byId;
    case 'id-or-body':
      return `${byId}, and by the body's digest${rule.onlyGithubUnique ? GITHUB_UNIQUE : ''}`;
    case 'body':
      return `the body's digest${rule.ignoring ? ` without ${code(rule.ignoring)}` : ''}${rule.also ? ` with ${place(rule.also)}` : ''}, where it holds ${rule.stamps.map(code).join(' or ')}`;
    case 'header-and-body':
      return `${place(rule.header)} and the body's digest together`;
    case 'fields':
      return `${[...rule.all, ...(rule.also ?? [])].map(code).join(', ')} together`;
  }
}

function repeats(profile: Profile): string {
  if (profile.identity.length === 0) return 'Admitted again: it has no safe identity.';
  return `Known by ${profile.identity.map((rule) => knownBy(rule, profile)).join('; otherwise by ')}.`;
}

function batches({ batch }: Profile): string {
  if (!batch?.updates) return batch ? 'Each item is an event, and is known by itself.' : '';
  return `Each item of ${batch.updates.map(code).join(' or ')} is an event: the request's own bytes, with the other items and entries cut out.`;
}

function section(profile: Profile): string[] {
  const { setup, scheme, confirmed, handshake, maxBodyBytes, impliedTypes, secretMember } = profile;
  const made = setup.secretFrom === 'user' ? 'Hookwell makes one; it goes in ' : '';
  const facts = {
    URL: `${setup.url}.`,
    [secretLabel(profile)]: `${made}${setup.secret}.`,
    Signature: `${code(profile.name)}: ${[profile, ...profile.variants].map(signatureOf).join('; or ')}.`,
    Key: scheme.keySource ? keyOf(scheme.keySource) : '',
    Proves: proves(profile),
    'Cannot prove': cannotProve(profile),
    'A repeat': repeats(profile),
    Batches: batches(profile),
    'Other types': impliedTypes
      ? `${impliedTypes.map(({ name }) => code(name)).join(', ')}, for events that name none.`
      : '',
    Blanked: secretMember ? `The body's ${code(secretMember)} member is emptied before the body is kept.` : '',
    'Body cap': maxBodyBytes ? `At least ${size(maxBodyBytes)} by default.` : '',
    Handshake: handshake ? handshakeOf(handshake) : '',
    Confirmed: `${CONFIRMED[confirmed.by]} (${confirmed.source}).`,
  };
  const lines = Object.entries(facts).flatMap(([name, text]) => (text ? `- **${name}:** ${text}` : []));
  return [`### ${profile.title}`, '', ...lines, '', profile.notes ?? '', ''];
}

function row({ title, provider, trust, identity, confirmed }: Profile): string {
  const anchor = title
    .toLowerCase()
    .replace(/[^\w -]/g, '')
    .replaceAll(' ', '-');
  const dropped = identity.length === 0 ? 'no' : 'yes';
  return `| [${title}](#${anchor}) | ${code(provider)} | ${trust} | ${dropped} | ${CONFIRMED[confirmed.by]} |`;
}

const TRUSTS: Partial<Record<Trust, string>> = {
  fresh: 'The body and a recent time are signed.',
  signed: 'The body is signed. A captured request verifies for ever, and is a repeat for 7 days if it has an identity.',
  token: 'The sender knew a secret. The body is not covered.',
  brokered: 'Nango or Composio signed it, not the vendor.',
};

export function vendorsPage(): string {
  const profiles = searchProfiles('');
  return [
    '<!-- Written by "npm run proto" from libs/vendors. -->',
    '',
    '# Vendors',
    '',
    `Hookwell has ${profiles.length} signature profiles. \`hookwell add NAME\` sets one up, and \`hookwell vendors WORD\` finds one. For a sender that is not listed,`,
    'try `standard_webhooks` or one of the three body HMAC forms, or [define your own](senders.md).',
    '',
    '"Confirmed" says where the scheme was read. None was checked against a live delivery, and the paths through',
    "vendors' settings are a guide, since their menus change. `SDK or source` and `docs` are the vendor's own, and vouch for",
    'the signature; ids, types and reply rules may be from elsewhere. `second-hand` means that the scheme comes from other',
    "receivers' code or notes, and no text of the vendor's confirmed all of it.",
    "[Development](development.md#adding-a-vendor) says which tests use the vendors' own libraries.",
    '',
    '| Sender | Name | Trust | Drops repeats | Confirmed |',
    '|---|---|---|---|---|',
    ...profiles.map(row),
    '',
    '| Trust | Means |',
    '|---|---|',
    ...Object.entries(TRUSTS).map(([trust, meaning]) => `| ${code(trust)} | ${meaning} |`),
    '',
    '## For every vendor',
    '',
    '- The bytes are verified as they arrived, and parsed afterwards. Only a body that holds its own signature, or whose fields are signed, is parsed first.',
    '- An event of any type is admitted, and so is one that lacks its id (but for GitHub and OpenBot, which get 401).',
    '- A time rule is never tighter than 300 s. Where a retry may keep its first timestamp, it outlasts the retries or',
    "  there is none. `window_s` in `GET /api/v1/profiles` gives it; a spec's `timestamp_tolerance_s` cannot say either.",
    '- A handshake is answered, and is never an event. A `HEAD` gets 200, and nothing is stored.',
    '- A hex signature may be in either case, but for OpenBot.',
    "- A vendor that signs the URL is verified against the subscription's `notification_url` and the query received,",
    "  also where the query was escaped anew on its way, as `O'Hara` to `O%27Hara`.",
    `- JSON must be UTF-8, and at most ${MAX_JSON_DEPTH} levels deep. A byte-order mark is skipped, and big integers stay exact.`,
    '- A body that is not JSON gets 400, unless the vendor is known to send forms, XML, text or nothing.',
    '- A compressed body gets 415, but for gzip under the body HMAC forms.',
    `- A form may have ${MAX_FORM_FIELDS} fields, and a batch ${MAX_BATCH_ITEMS} items.`,
    `- Receipts show the first ${MAX_LABEL_LENGTH} characters of an id or a type. The whole id decides what is a repeat.`,
    '',
    '## Keys that are fetched',
    '',
    'Some vendors sign with one key for all their customers. In place of a secret, such a source stores what names you: a',
    'topic, an account or a webhook id. It is entered, sealed and rotated as a secret is.',
    '',
    '- A request for another account or topic gets 401, with the cause `other_account`, and nothing is fetched for it.',
    '  [Plaid](#plaid) is the exception: its requests name no account.',
    "- A key is fetched only from the vendor's own hosts, over HTTPS and without redirects. `HTTPS_PROXY` and `NO_PROXY` apply.",
    '- A failed fetch gets 503, with the cause `key_unavailable`, so that the vendor sends the event again.',
    `- Each gateway keeps up to ${MAX_CACHED_KEYS} keys for a source, for ${KEY_CACHE_MS / MINUTE_MS} minutes. It fetches ${NEW_FETCHES_A_MINUTE} new ones a minute for a source,`,
    `  and then one for each address that has caused none, up to ${MAX_NEW_FETCHES_A_MINUTE}. Past that it answers 503. Keys that it knows go on working.`,
    '- Hookwell cannot sign as these vendors, so `hookwell send` does not work for them. `hookwell routines test` does.',
    '',
    '## Profiles',
    '',
    ...profiles.flatMap(section),
  ].join('\n');
}
