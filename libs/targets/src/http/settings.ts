import { PROFILES } from '#libs/vendors';
import type { Sealed, Setting } from '../kind.js';
import { DEFAULT_RETRY_DELAYS_S, RETRY_DELAYS } from '../retry-delays.js';

/** The profiles whose signature anyone with the secret can make. */
export const SIGNERS = PROFILES.filter(({ scheme }) => scheme.algorithm.startsWith('hmac'));

function shownAsFlag(shownAs: string, isSent: boolean): Sealed {
  return { shownAs, show: (value) => value !== null, isSent };
}

export const SETTINGS = {
  format: {
    input: {
      type: 'choice',
      options: [
        ['slack', 'A Slack message'],
        ['pagerduty', 'A PagerDuty event'],
      ],
    },
    title: 'What is sent',
    help: 'A ready message for a service, in place of the event.',
    unset: 'The event as it arrived',
    flag: '--format <format>',
    placeOf: () => 'main',
  },
  url: {
    input: { type: 'url' },
    title: 'Endpoint URL',
    help: "Leave it empty with a secret URL, or for PagerDuty's usual address.",
    // Slack's URL is a credential, so it must not be pasted here.
    placeOf: ({ format, url }) => (format === 'slack' && !url ? 'nowhere' : 'main'),
  },
  secret_url: {
    input: { type: 'url' },
    title: 'Secret URL',
    help: "A URL that is itself a credential, such as Slack's, in place of a plain one.",
    flag: '--secret-url [variable]',
    replaces: 'url',
    sealed: {
      shownAs: 'secret_url',
      show: (url) => (typeof url === 'string' && URL.canParse(url) ? new URL(url).origin : null),
      isSent: true,
    },
    placeOf: ({ format }) => (format === 'slack' ? 'main' : 'more'),
  },
  routing_key: {
    input: { type: 'text', maxLength: 256 },
    title: 'PagerDuty routing key',
    help: 'The integration key of an Events API v2 integration.',
    sealed: shownAsFlag('has_routing_key', true),
    placeOf: ({ format, routing_key }) => (format === 'pagerduty' || routing_key ? 'main' : 'nowhere'),
  },
  method: {
    input: { type: 'choice', options: ['POST', 'PUT', 'PATCH'].map((method) => [method, method] as const) },
    title: 'Method',
    help: "Each request's method.",
    default: 'POST',
    flag: '--method <method>',
  },
  headers: {
    input: { type: 'headers' },
    title: 'Headers',
    flag: '--header <name=variable>',
    sealed: { shownAs: 'header_names', show: (headers) => Object.keys(headers ?? {}), isSent: true },
  },
  timeout_s: {
    input: { type: 'number', min: 0.1, max: 300 },
    title: 'Time-out in seconds',
    help: 'How long an attempt may take.',
    default: 30,
    flag: '--timeout <seconds>',
  },
  rate_per_s: {
    input: { type: 'number', min: 0.001, max: 100_000 },
    title: 'Attempts a second',
    help: 'How many attempts may start in a second.',
    unset: 'No limit',
    flag: '--rate <count>',
  },
  retry_delays_s: { ...RETRY_DELAYS, default: DEFAULT_RETRY_DELAYS_S },
  sign_as: {
    input: {
      type: 'text',
      maxLength: 128,
      suggested: SIGNERS.map(({ name, title }) => [name, title] as const).sort(([a], [b]) => (a < b ? -1 : 1)),
    },
    title: 'Sign as',
    help: "Sign with a vendor's scheme, such as stripe_v1, in place of Standard Webhooks.",
    flag: '--sign-as <profile>',
    placeOf: ({ format, sign_as }) => (format && !sign_as ? 'nowhere' : 'more'),
  },
  signing_secret: {
    input: { type: 'text', maxLength: 1024 },
    title: 'Your own signing secret',
    help: 'The secret that your endpoint already verifies with. Without it, Hookwell makes one.',
    flag: '--signing-secret [variable]',
    sealed: shownAsFlag('own_signing_secret', false),
    placeOf: ({ format, signing_secret }) => (format && !signing_secret ? 'nowhere' : 'more'),
  },
} satisfies Record<string, Setting>;
