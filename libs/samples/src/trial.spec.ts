import { createHmac } from 'node:crypto';
import { describe, expect, it } from '@jest/globals';
import fc from 'fast-check';
import { inspect, prepareKey, sampleDelivery } from '#libs/signatures';
import { compileSender, HMAC_CHOICES, newSecret, type SenderDefinition, type Verification } from '#libs/vendors';
import { parseSample } from './parse.js';
import { trySample, verdictOf } from './trial.js';

const SECRET = 'c2VjcmV0IG9mIGFjbWU=';
const BODY = '{"id":9007199254740993,"event":"order.paid","note":"it\'s für \\"you\\""}';
const mac = (text: string, key: string | Buffer = SECRET, algorithm = 'sha512') =>
  createHmac(algorithm, key).update(text);
const SIGNATURE = `v1=${mac(`1700000000.${BODY}`).digest('base64')}`;
const verify = {
  type: 'hmac',
  algorithm: 'sha512',
  header: 'X-Acme-Signature',
  prefix: 'v1=',
  encoding: 'base64',
  signed: '{timestamp}.{body}',
  timestamp: { header: 'X-Acme-Time' },
} as const;
const ACME: SenderDefinition = { verify, id: { pointer: '/id' }, type: { pointer: '/event' } };

const HEAD = `Host: example.com\nX-Acme-Time: 1700000000\nX-Acme-Signature: ${SIGNATURE}\n`;
const RAW = `POST /hook HTTP/1.1\n${HEAD}\n${BODY}`;
const CURL = `curl -sS -X POST https://example.com/hook \\\n  -H 'X-Acme-Time: 1700000000' \\\n  -H "x-acme-signature:${SIGNATURE}" \\\n  `;
const QUOTED = `'${BODY.replace("'", "'\\''")}'`;
const crlf = (text: string) => text.replaceAll('\n', '\r\n');

function attempt(text: string, given?: SenderDefinition, secret = SECRET) {
  const sample = parseSample(text);
  if (!sample.ok) throw new Error(sample.detail);
  return trySample(sample.value, secret, given);
}

describe('a sample', () => {
  it.each(
    Object.entries({
      'raw HTTP': RAW,
      'CRLF and a trailing line end': crlf(`${RAW}\n`),
      'a byte order mark and empty lines around it': `\ufeff\n\n${RAW}\n\n`,
      'a code fence': `\`\`\`http\n${RAW}\n\`\`\`\n`,
      'only headers, and no empty line': HEAD + BODY,
      'no-break spaces': RAW.replaceAll(': ', ':\u00a0'),
      'indented JSON': RAW.replace('{"id":', '{\n  "id": ').replace(/}$/, '\n}'),
      chunks: crlf(
        `POST / HTTP/1.1\n${HEAD}Transfer-Encoding: chunked\n\n5\n${BODY.slice(0, 5)}\n44\n${BODY.slice(5)}\n0\n\n`,
      ),
      curl: `${CURL}-d ${QUOTED}`,
      'curl with a prompt and CRLF': crlf(`$ ${CURL}--data-binary ${QUOTED}\n`),
      "a browser's curl": `${CURL}--data-raw $'${BODY.replace(/['\\]/g, '\\$&')}' --compressed`,
    }),
  )('verifies when pasted as %s', async (_how, text) => {
    expect(await attempt(text, ACME)).toEqual({
      verifies: true,
      definition: ACME,
      changes: [],
      notes: ['Its id is "9007199254740993".', 'Its type is "order.paid".'],
    });
  });

  it.each([
    ['', 'has no headers'],
    [BODY, 'has no headers'],
    [`POST / HTTP/1.1\n${SECRET}\n`, 'line 2 of the sample is not a header'],
    [`${CURL}-d @event.json`, 'reads its body from a file'],
    [`${CURL}-d '{`, 'quote that is not closed'],
    ['curl ^"https://example.com^" ^\n -H ^"A: b^"', 'quoted for Windows'],
  ])('that cannot be read is refused with the cause (%#)', (text, cause) => {
    expect(parseSample(text)).toMatchObject({ ok: false, detail: expect.stringContaining(cause) });
    expect(JSON.stringify(parseSample(text))).not.toContain(SECRET);
  });
});

describe('a trial', () => {
  it.each([
    [{ algorithm: 'sha1' }, 'Set verify.algorithm to "sha512".'],
    [{ encoding: 'hex' }, 'Set verify.encoding to "base64".'],
    [{ prefix: '' }, 'Set verify.prefix to "v1=".'],
    [{ key: 'base64' }, 'Set verify.key to "text".'],
    [{ header: 'X-Signature' }, 'Set verify.header to "X-Acme-Signature".'],
    [{ signed: '{body}' }, 'Set verify.signed to "{timestamp}.{body}".'],
    [{ timestamp: { header: 'X-Acme-Time', unit: 'ms', tolerance_s: 60 } }, 'Set verify.timestamp.unit to "s".'],
  ] as const)('names the one setting that is wrong in %j', async (wrong, advice) => {
    const trial = await attempt(RAW, { ...ACME, verify: { ...verify, ...wrong } });
    expect(verdictOf(trial)).toEqual(['The sample does not verify. It would with these changes:', advice]);
  });

  it('names a method that the definition lacks', async () => {
    expect(verdictOf(await attempt(RAW.replace('POST', 'PUT'), ACME))[1]).toBe('Set methods to ["POST","PUT"].');
  });

  it('finds a list with its time, under a decoded key', async () => {
    const signature = mac(`1700000000123:${BODY}`, Buffer.from(SECRET, 'base64'), 'sha256').digest('hex');
    expect((await attempt(`Acme: t=1700000000123,v1=${signature}\n\n${BODY}`)).definition).toEqual({
      verify: {
        type: 'hmac',
        header: 'Acme',
        key: 'base64',
        separator: ',',
        prefix: 'v1=',
        signed: '{timestamp}:{body}',
        timestamp: { item: 't=', unit: 'ms' },
      },
    });
  });

  it.each([
    [
      'curl https://a.example/h -d {} -H "Authorization: Bearer a:b"',
      { type: 'token', header: 'Authorization', prefix: 'Bearer ' },
    ],
    ['POST /h?x=1&key=a%3Ab HTTP/1.1', { type: 'token', query: 'key' }],
    ['curl -u a:b https://a.example/h --json {}', { type: 'basic' }],
  ])('finds the secret itself in %s', async (text, found) => {
    expect((await attempt(text, undefined, 'a:b')).definition).toEqual({ verify: found });
  });

  it('finds nothing for another secret or body, and says what to check', async () => {
    expect(await attempt(RAW, ACME, 'other')).toMatchObject({ verifies: false, definition: null });
    const { definition, notes } = await attempt(`Content-Length: 70\n${HEAD}\n{}`, ACME);
    expect([definition, notes.join()]).toEqual([null, expect.stringMatching(/X-Acme-Signature.*says 70 bytes/)]);
  });

  it("agrees with the gateway's verifier, which also takes the next request under the definition that was found", async () => {
    const schemes = fc
      .record({
        algorithm: fc.constantFrom(...HMAC_CHOICES.algorithm),
        encoding: fc.constantFrom('hex', 'base64'),
        key: fc.constantFrom(...HMAC_CHOICES.key),
        prefix: fc.constantFrom('', 'v1=', 'HMAC '),
        signed: fc.constantFrom('{body}', '{timestamp}.{body}', '{id}:{timestamp}:{body}', '{method}\n{url}\n{body}'),
        timestamp: fc.record({ header: fc.constant('X-Time'), unit: fc.constantFrom('s', 'ms', 'rfc3339') }),
      })
      .map((more) => ({ type: 'hmac', header: 'X-Sig', ...more }) as Verification);
    const ids = fc.constantFrom({ header: 'X-Id' }, { pointer: '/id' });
    const [url, nowMs] = ['https://example.com/hook', 1_800_000_000_000];
    const agree = async (used: Verification, guessed: Verification, id: SenderDefinition['id']) => {
      const [real, other] = [
        { verify: used, id },
        { verify: guessed, id },
      ];
      const profile = compileSender('custom_acme', real);
      const secret = newSecret(profile);
      const send = () => sampleDelivery(profile, secret, { url, nowMs });
      const admits = (definition: SenderDefinition, { headers, body } = send()) => {
        const tried = compileSender('custom_acme', definition);
        const key = prepareKey(tried, secret);
        const expectation = {
          profile: tried,
          keys: key ? [{ version: 'k', key }] : [],
          notificationUrl: url,
          upstreamConnectionId: null,
          maxBodyBytes: 1000,
        };
        const lowered = Object.fromEntries(Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value]));
        return (
          inspect(expectation, { method: 'POST', target: '/hook', headers: lowered, body }, nowMs).kind === 'events'
        );
      };
      const sent = send();
      const head = Object.entries(sent.headers).map(([name, value]) => `${name}: ${value}\n`);
      const text = `POST ${url} HTTP/1.1\n${head.join('')}\n${sent.body.toString()}\n`;
      expect((await attempt(text, real, secret)).verifies).toBe(true);
      const trial = await attempt(text, other, secret);
      expect(trial.verifies).toBe(admits(other, sent));
      expect(admits(trial.definition!)).toBe(true);
    };
    await fc.assert(fc.asyncProperty(schemes, schemes, ids, agree), { seed: 14, numRuns: 40 });
  });
});
