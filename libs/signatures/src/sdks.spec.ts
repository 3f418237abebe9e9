import { createHmac } from 'node:crypto';
import { describe, expect, it } from '@jest/globals';
import * as octokit from '@octokit/webhooks-methods';
import * as sanity from '@sanity/webhook';
import { EventWebhook } from '@sendgrid/eventwebhook';
import { verifyKey } from 'discord-interactions';
import { Webhook } from 'standardwebhooks';
import Stripe from 'stripe';
import { inspectDelivery, profileNamed } from '#test/deliveries';
import { newSigningPair, sign } from './sign.js';

const url = 'https://hooks.example.com/in';
const text = '{ "id": "evt_1", "type": "paid", "note": "Zoë 注文 🚀 a\\/b" }';
const body = Buffer.from(text);
const secret = `whsec_${Buffer.from('a secret for these tests alone!!').toString('base64')}`;

const judge = (name: string, headers: Record<string, string>) =>
  inspectDelivery(profileNamed(name), secret, { url, headers, body }, Date.now()).kind;
const signAs = (name: string, key = secret) => sign(profileNamed(name), key, { url, body, nowMs: Date.now() }).headers;

function standardHeaders(family: string, webhook: Webhook) {
  const now = new Date();
  return {
    [`${family}-id`]: 'msg_1',
    [`${family}-timestamp`]: String(Math.floor(now.getTime() / 1000)),
    [`${family}-signature`]: `v1,b2xk, ${webhook.sign('msg_1', now, text)}, v1,b2xk`,
  };
}

describe('vendors’ own libraries and Hookwell accept each other’s signatures', () => {
  it('GitHub', async () => {
    const signature = await octokit.sign(secret, text);
    expect(judge('github_sha256', { 'X-Hub-Signature-256': signature, 'X-GitHub-Delivery': crypto.randomUUID() })).toBe(
      'events',
    );
    expect(await octokit.verify(secret, text, signAs('github_sha256')['X-Hub-Signature-256']!)).toBe(true);
  });

  it('Stripe', () => {
    const signature = Stripe.webhooks.generateTestHeaderString({ payload: text, secret });
    expect(judge('stripe_v1', { 'Stripe-Signature': signature })).toBe('events');
    expect(Stripe.webhooks.constructEvent(body, signAs('stripe_v1')['Stripe-Signature']!, secret).id).toBe('evt_1');
  });

  it('Sanity', async () => {
    const signature = await sanity.encodeSignatureHeader(text, Date.now(), secret);
    expect(judge('sanity_v1', { [sanity.SIGNATURE_HEADER_NAME]: signature })).toBe('events');
    expect(await sanity.isValidSignature(text, signAs('sanity_v1')[sanity.SIGNATURE_HEADER_NAME]!, secret)).toBe(true);
  });

  it.each([
    ...['standard_webhooks', 'openai_v1', 'replicate_v1', 'gitlab_signing', 'polar_v1'].map((name) => [
      name,
      'webhook',
    ]),
    ...['svix_v1', 'clerk_v1', 'resend_v1'].map((name) => [name, 'svix']),
  ])('%s, by the Standard Webhooks library', (name, family) => {
    expect(judge(name, standardHeaders(family, new Webhook(secret)))).toBe('events');
  });

  it.each([
    ['standard_webhooks', new Webhook(secret)],
    ['polar_v1', new Webhook(btoa(secret))],
    ['composio_v1', new Webhook(btoa(secret))],
  ])('%s, with the key as that sender reads it', (name, webhook) => {
    expect(judge(name, standardHeaders('webhook', webhook))).toBe('events');
    expect(webhook.verify(text, signAs(name))).toMatchObject({ id: 'evt_1' });
  });

  it('SendGrid', () => {
    const pair = newSigningPair(profileNamed('sendgrid_ecdsa'));
    const headers = signAs('sendgrid_ecdsa', pair.signingSecret);
    const [signature, timestamp] = ['Signature', 'Timestamp'].map(
      (name) => headers[`X-Twilio-Email-Event-Webhook-${name}`]!,
    );
    const library = new EventWebhook();
    expect(library.verifySignature(library.convertPublicKeyToECDSA(pair.secret), body, signature!, timestamp!)).toBe(
      true,
    );
  });

  it('Discord', async () => {
    const pair = newSigningPair(profileNamed('discord_ed25519'));
    const headers = signAs('discord_ed25519', pair.signingSecret);
    expect(await verifyKey(text, headers['X-Signature-Ed25519']!, headers['X-Signature-Timestamp']!, pair.secret)).toBe(
      true,
    );
  });
});

describe('a body HMAC made as the sender’s documents or source describe it', () => {
  const digest = (encoding: 'hex' | 'base64') => createHmac('sha256', secret).update(body).digest(encoding);

  it.each([
    ['gitea_sha256', 'X-Gitea-Signature', digest('hex')],
    ['forgejo_sha256', 'X-Forgejo-Signature', digest('hex')],
    ['grafana_sha256', 'X-Grafana-Alerting-Signature', digest('hex')],
    ['grafana_sha256', 'X-Grafana-Alert-Signature', digest('hex')],
    ['jira_sha256', 'X-Hub-Signature', `sha256=${digest('hex')}`],
    ['dropbox_sha256', 'X-Dropbox-Signature', digest('hex')],
    ['lemonsqueezy_sha256', 'X-Signature', digest('hex')],
    ['hmac_sha256_hex', 'X-Webhook-Signature', digest('hex')],
    ['hmac_sha256_base64', 'X-Signature', digest('base64')],
    ['hmac_sha256_prefixed', 'X-Hub-Signature-256', `sha256=${digest('hex')}`],
  ])('verifies under %s in %s', (name, header, value) => {
    expect(judge(name, { [header]: value })).toBe('events');
  });
});
