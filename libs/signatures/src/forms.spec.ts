import { createHmac } from 'node:crypto';
import { describe, expect, it } from '@jest/globals';
import { eventsIn, inspectDelivery, inspectSigned, profileNamed } from '#test/deliveries';
import { readStoredBody } from './stored.js';

const url = 'https://hooks.example.com/in';
const hmac = (text: string) => createHmac('sha256', 'secret').update(text).digest('hex');

describe("Gitea's form", () => {
  const payload = '{"ref":"café & b"}';
  const form = new URLSearchParams({ payload }).toString();
  const headers = { 'Content-Type': 'application/x-www-form-urlencoded', 'X-Gitea-Signature': hmac(payload) };
  const inspected = (body: string) =>
    inspectDelivery(profileNamed('gitea_sha256'), 'secret', { url, headers, body: Buffer.from(body) }, 0);

  it('is verified on its payload, and kept as it came', () => {
    expect(eventsIn(inspected(form))).toMatchObject([{ body: Buffer.from(form), data: { ref: 'café & b' } }]);
  });

  it.each([`${form}&more=1`, `${form}&${form}`, `${form}+`])('is refused as %s', (body) => {
    expect(inspected(body)).toMatchObject({ status: 401 });
  });
});

describe("Mailgun's multipart form", () => {
  async function mail(signature = hmac('1000abc')) {
    const form = new FormData();
    for (const field of Object.entries({ subject: 'Grüße', timestamp: '1000', token: 'abc', signature }))
      form.set(...field);
    form.set('attachment-1', new Blob([Uint8Array.of(0, 255, 13, 10)]), 'a.bin');
    const encoded = new Response(form);
    return { contentType: encoded.headers.get('content-type')!, body: Buffer.from(await encoded.arrayBuffer()) };
  }
  const inspected = ({ contentType, body }) =>
    inspectDelivery(
      profileNamed('mailgun_sha256'),
      'secret',
      { url, headers: { 'Content-Type': contentType }, body },
      1e6,
    );
  const data = { subject: 'Grüße', 'attachment-1': 'a.bin' };

  it('is admitted whole, and filters see its fields then and later', async () => {
    const sent = await mail();
    expect(eventsIn(inspected(sent))).toMatchObject([{ body: sent.body, data, identities: [expect.any(String)] }]);
    expect(readStoredBody('mailgun_sha256', sent.body, sent.contentType)).toMatchObject(data);
  });

  it('is refused with a wrong signature, or cut short', async () => {
    expect(inspected(await mail(hmac('other')))).toMatchObject({ status: 401, cause: 'signature_mismatch' });
    const sent = await mail();
    expect(inspected({ ...sent, body: sent.body.subarray(0, -20) })).toMatchObject({ status: 401 });
  });

  it('can be signed afresh for a target, with its attachment unchanged', async () => {
    const { body, contentType } = await mail();
    const [event] = eventsIn(inspectSigned('mailgun_sha256', body, { contentType }));
    expect(event!.data).toMatchObject(data);
    expect(event!.body.includes(Uint8Array.of(0, 255, 13, 10))).toBe(true);
  });
});
