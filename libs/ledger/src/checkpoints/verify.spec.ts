import { Readable } from 'node:stream';
import { expect, it } from '@jest/globals';
import fc from 'fast-check';
import { chain, EMPTY_HEAD } from '../chain.js';
import { sequenceOf, type UnchainedEvent } from '../events.js';
import { generateLedgerKey, LedgerKey } from './key.js';
import { linesOf } from './lines.js';
import { parseStatement } from './statement.js';
import { verifyExport } from './verify.js';

const key = new LedgerKey(generateLedgerKey());

/** An export with a checkpoint after every fifth entry, unless told otherwise. */
function exported({ count = 20, cut = 0, text = 'é\u2028', signer = key, every = 5 } = {}) {
  let lines: string[] = [];
  let previous = { position: 0, chainhash: EMPTY_HEAD.hash };
  for (let position = 1, chainhash = EMPTY_HEAD.hash; position <= count; position++) {
    const event = { id: `evd_${position}`, type: 'hookwell.config', sequence: sequenceOf(position), data: text };
    const { line, hash } = chain(chainhash, event as unknown as UnchainedEvent);
    chainhash = hash;
    lines.push(line);
    if (position % every !== 0) continue;
    lines.push(signer.sign({ hookwell: 'checkpoint', workspace_id: 'ws_a', position, chainhash, previous }));
    previous = { position, chainhash };
    if (position === cut) lines = [signer.sign({ hookwell: 'start', workspace_id: 'ws_a', ...previous })];
  }
  return [...lines, signer.sign({ hookwell: 'end', workspace_id: 'ws_a', ...previous })];
}

const verify = (lines: string[], earlier?: string[]) =>
  verifyExport([lines], key.publicKey, earlier && parseStatement(earlier.at(-1)!));
const indexOf = (lines: string[], position: number) => lines.findIndex((line) => line.includes(`"evd_${position}"`));

it.each([0, 5])('names a changed, removed or reordered entry, with %i entries expired', async (cut) => {
  const lines = exported({ cut });
  expect(await verify(lines)).toMatchObject({ intact: true, entries: 20 - cut, expired: cut });
  for (let position = cut + 1; position <= 20; position++) {
    const at = indexOf(lines, position);
    const line = lines[at]!;
    const changed = await verify(lines.with(at, line.replace('é', 'e')));
    expect(changed).toMatchObject({ kind: 'changed', position, detail: expect.stringContaining(`evd_${position}`) });
    const renumbered = lines.with(at, line.replace(sequenceOf(position), sequenceOf(99)));
    expect(await verify(renumbered)).toMatchObject({ kind: 'changed', position });
    expect(await verify(lines.toSpliced(at, 1))).toMatchObject({ kind: 'removed', position });
    expect(await verify(lines.toSpliced(at, 2, lines[at + 1]!, line))).toMatchObject({ kind: 'reordered', position });
    expect(await verify(lines.toSpliced(at, 0, line))).toMatchObject({ kind: 'reordered', position });
  }
});

it('finds any one line taken out, and any end cut off', async () => {
  const lines = exported({ cut: 5 });
  for (let at = 0; at < lines.length; at++) {
    expect(await verify(lines.toSpliced(at, 1))).toMatchObject({ intact: false });
    expect(await verify(lines.slice(0, at))).toMatchObject({ kind: 'cut_off' });
  }
});

it('finds any one character changed in an entry or in what is signed', () =>
  fc.assert(
    fc.asyncProperty(fc.nat(), fc.nat(), async (row, column) => {
      const lines = exported({ count: 10, cut: 5 });
      const line = lines[row % lines.length]!;
      const damaged = line
        .split('')
        .with(column % line.length, '#')
        .join('');
      expect(await verify(lines.with(row % lines.length, damaged))).toMatchObject({ intact: false });
    }),
    { seed: 5, numRuns: 200 },
  ));

it('finds a chain that was rewritten whole, under the old checkpoints or under another key', async () => {
  const forged = exported({ text: 'forged', signer: new LedgerKey(generateLedgerKey()) });
  expect(await verify(forged)).toMatchObject({ kind: 'signature' });
  const underOld = exported().map((line, at) => (line.includes('"signature"') ? line : forged[at]!));
  expect(await verify(underOld)).toMatchObject({ kind: 'rewritten', position: 1 });
});

it('holds a ledger to an earlier export, even if the key was stolen', async () => {
  const earlier = exported({ count: 10 });
  expect(await verify(exported(), earlier)).toMatchObject({ intact: true });
  expect(await verify(exported({ text: 'forged' }), earlier)).toMatchObject({ kind: 'rewritten' });
  expect(await verify(exported({ count: 5 }), earlier)).toMatchObject({ kind: 'cut_off', position: 6 });
});

it('holds a ledger to an earlier export that ended where it has no checkpoint', async () => {
  const earlier = exported({ count: 10 });
  expect(await verify(exported({ every: 20 }), earlier)).toMatchObject({ intact: true });
  expect(await verify(exported({ every: 20, text: 'forged' }), earlier)).toMatchObject({ kind: 'rewritten' });
  expect(await verify(exported({ cut: 10, text: 'forged' }), earlier)).toMatchObject({ kind: 'rewritten' });
});

it.each([0, 5])("finds one workspace's ledger in the place of another's, with %i entries expired", async (cut) => {
  const lines = exported({ cut });
  const { position, chainhash } = parseStatement(lines.at(-1)!);
  const end = key.sign({ hookwell: 'end', workspace_id: 'ws_b', position, chainhash });
  expect(await verify(lines.with(-1, end))).toMatchObject({ kind: 'rewritten', position: 1 });
});

it('reads a file saved with a BOM and CRLF, however it is chunked', async () => {
  const bytes = Buffer.from(`\uFEFF${exported().join('\r\n')}\r\n\r\n`);
  const chunks = Readable.from([...bytes].map((byte) => Uint8Array.of(byte)));
  expect(await verifyExport(linesOf(chunks), key.publicKey)).toMatchObject({ intact: true, entries: 20 });
});

it('gives up on an endless line', async () => {
  const endless = Readable.from({ [Symbol.iterator]: () => ({ next: () => ({ value: Buffer.alloc(500_000, 'x') }) }) });
  expect(await verifyExport(linesOf(endless), key.publicKey)).toMatchObject({ kind: 'unreadable' });
});
