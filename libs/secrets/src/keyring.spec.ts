import { expect, it } from '@jest/globals';
import fc from 'fast-check';
import { generateKek, Keyring } from './keyring.js';
import { importPublicKek, MAX_SECRET_BYTES, seal, sealCredential } from './seal.js';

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
