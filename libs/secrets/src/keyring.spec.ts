import { expect, it } from '@jest/globals';
import fc from 'fast-check';
import { unpackWrapped } from './envelope.js';
import { generateKek, Keyring } from './keyring.js';
import { forOneRequest, importPublicKek, MAX_SECRET_BYTES, seal, sealCredential } from './seal.js';

const { publicPem, privatePem } = generateKek();
const kek = await importPublicKek(publicPem);
const keyring = await Keyring.fromPem(privatePem);

it('opens whatever the public half sealed', () =>
  fc.assert(
    fc.asyncProperty(fc.string({ unit: 'grapheme' }), async (secret) => {
      expect((await keyring.open('ws_a', await seal(kek, 'ws_a', secret)))?.reveal()).toBe(secret);
    }),
    { seed: 1, numRuns: 30 },
  ));

it('opens nothing for another workspace or under another KEK', async () => {
  const envelope = await seal(kek, 'ws_a', 'secret');
  const other = await Keyring.fromPem(generateKek().privatePem);
  expect(await keyring.open('ws_b', envelope)).toBeUndefined();
  expect(await other.open('ws_a', envelope)).toBeUndefined();
  expect(() => other.assertHolds(kek.id)).toThrow('Wrong KEK');
});

it('fits the longest secret into a credential', async () => {
  const { ciphertext_b64 } = await seal(kek, 'ws_a', 'x'.repeat(MAX_SECRET_BYTES));
  expect(Buffer.from(ciphertext_b64, 'base64')).toHaveLength(16384);
});

it('hints at the end of a long secret only', async () => {
  expect(await sealCredential(kek, 'ws_a', 'a-long-enough-secret')).toMatchObject({ last4: 'cret' });
  expect(await sealCredential(kek, 'ws_a', 'short')).toMatchObject({ last4: '' });
});

it('reads a key file saved with CRLF line ends', async () => {
  expect((await importPublicKek(publicPem.replaceAll('\n', '\r\n'))).id).toBe(kek.id);
});

it('gives each secret of one request its own data key under one key agreement', async () => {
  const shared = forOneRequest(kek);
  const envelopes = await Promise.all([shared, shared, kek].map((each, index) => seal(each, 'ws_a', `s${index}`)));
  const opened = await Promise.all(envelopes.map((each) => keyring.open('ws_a', each)));
  expect(opened.map((secret) => secret?.reveal())).toEqual(['s0', 's1', 's2']);
  const [first, second, alone] = envelopes.map(({ dek_wrapped_b64 }) => unpackWrapped(dek_wrapped_b64)!.oneTimeKey);
  expect(second).toEqual(first);
  expect(alone).not.toEqual(first);
  expect(envelopes[0].dek_wrapped_b64).not.toBe(envelopes[1].dek_wrapped_b64);
});
