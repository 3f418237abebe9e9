import { findProfile, isCustom } from '#libs/vendors';
import type { TargetKind } from '../kind.js';
import { DEFAULT_RETRY_DELAYS_S } from '../retry-delays.js';
import { headersProblem, reservedBy } from './headers.js';
import { SETTINGS, SIGNERS } from './settings.js';
import type { GivenHttpTarget, HttpTarget } from './types.js';

const PAGERDUTY_URL = 'https://events.pagerduty.com/v2/enqueue';

function problem(given: GivenHttpTarget): string | undefined {
  const { format, sign_as } = given;
  if (given.url && given.secret_url) return 'secret_url: give it or url, not both';
  if (given.routing_key && format !== 'pagerduty') return 'routing_key: it is only for the format pagerduty';
  if (format && (sign_as || given.signing_secret)) {
    return `${sign_as ? 'sign_as' : 'signing_secret'}: messages in the format ${format} are not signed`;
  }
  const signer = SIGNERS.find(({ name }) => name === sign_as);
  if (sign_as && !signer && !isCustom(sign_as))
    return 'sign_as: it must be the name of an HMAC profile, such as github_sha256';
  const inHeaders = headersProblem(given.headers ?? {}, reservedBy(signer));
  return inHeaders && `headers: ${inHeaders}`;
}

function complete(filled: HttpTarget, given: GivenHttpTarget): HttpTarget {
  const { format, retry_delays_s } = filled;
  const secret_url = filled.url ? null : filled.secret_url;
  const url = filled.url ?? (format === 'pagerduty' && !secret_url ? PAGERDUTY_URL : null);
  // A read shows the default delays. Sending them back with it does not make them the routine's own.
  const isSentBack = given.own_retry_delays === false && retry_delays_s.join() === DEFAULT_RETRY_DELAYS_S.join();
  return {
    ...filled,
    url: url && URL.canParse(url) ? new URL(url).href : url,
    secret_url,
    has_routing_key: filled.has_routing_key && format === 'pagerduty',
    own_retry_delays: Boolean(given.retry_delays_s) && !isSentBack,
    own_signing_secret: filled.own_signing_secret && !format,
  };
}

export const http: TargetKind<GivenHttpTarget, HttpTarget> = {
  typeName: 'GivenHttpTarget',
  title: 'An endpoint',
  about: 'Each run is sent to a URL, and retried until it gets a 2xx.',
  settings: SETTINGS,
  readOnly: ['own_retry_delays'],
  presets: {
    slack: {
      help: "post a message to Slack, given an incoming webhook's URL",
      settings: { format: 'slack', sign_as: null },
      secret: 'secret_url',
      question: "The URL of Slack's incoming webhook",
    },
    pagerduty: {
      help: 'trigger and resolve PagerDuty incidents, given an integration key',
      settings: { format: 'pagerduty', url: null, secret_url: null, sign_as: null },
      secret: 'routing_key',
      question: "PagerDuty's integration key",
    },
  },
  urlPattern: /^https?:\/\//i,
  problem,
  complete,
  missingSetting({ url, secret_url, format, has_routing_key }) {
    if (!url && !secret_url) return 'url: give it, or a secret_url';
    return format === 'pagerduty' && !has_routing_key ? 'routing_key: the format pagerduty needs it' : undefined;
  },
  defaulted: ({ own_retry_delays }) => (own_retry_delays ? [] : ['retry_delays_s']),
  addressOf: ({ url, secret_url }) => (secret_url ? `${secret_url}/…` : url),
  signerOf: ({ format, sign_as }, senders) =>
    format ? undefined : (senders?.get(sign_as ?? '') ?? findProfile(sign_as ?? 'standard_webhooks')),
};
