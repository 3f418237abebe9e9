import { describe, expect, it } from '@jest/globals';
import { inspectDelivery, profileNamed } from '#test/deliveries';
import { sign, type Signed } from './sign.js';

const NOW = Date.parse('2027-01-01T00:00:00Z');

function inspectChanged(name: string, text: string, change: (signed: Signed) => Partial<Signed>) {
  const profile = profileNamed(name);
  const signed = sign(profile, 's', {
    url: 'https://a.example/',
    body: Buffer.from(text),
    nowMs: NOW,
    deliveryId: 'id-x',
  });
  expect(inspectDelivery(profile, 's', signed, NOW).kind).toBe('events');
  return inspectDelivery(profile, 's', { ...signed, ...change(signed) }, NOW);
}

describe('a captured request whose signed bytes are read another way gets 401', () => {
  it("when the start of Zendesk's body is moved into its timestamp", () => {
    const name = 'X-Zendesk-Webhook-Signature-Timestamp';
    const inspection = inspectChanged('zendesk_sha256', 'do not refund', ({ headers }) => ({
      headers: { ...headers, [name]: `${headers[name]}do not` },
      body: Buffer.from(' refund'),
    }));
    expect(inspection).toMatchObject({ status: 401, cause: 'header_invalid' });
  });

  it("when the end of Twitch's id is moved into its timestamp", () => {
    const [id, time] = ['Twitch-Eventsub-Message-Id', 'Twitch-Eventsub-Message-Timestamp'];
    const inspection = inspectChanged('twitch_eventsub', '{}', ({ headers }) => ({
      headers: { ...headers, [id]: 'id-', [time]: `x${headers[time]}` },
    }));
    expect(inspection).toMatchObject({ status: 401, cause: 'header_invalid' });
  });

  it("when Mailgun's token is spelled with a letter that has the same low byte", () => {
    const widen = (letter: string) => String.fromCharCode(letter.charCodeAt(0) + 0x100);
    const inspection = inspectChanged('mailgun_sha256', '{}', ({ body }) => ({
      body: Buffer.from(body.toString().replace(/(?<="token":")./, widen)),
    }));
    expect(inspection).toMatchObject({ status: 401, cause: 'signature_mismatch' });
  });
});
