import { inspect } from 'node:util';
import { expect, it } from '@jest/globals';
import { useTargets } from '../../../../test/support/runs.js';
import { attemptOf, fetchBody } from './message.js';

const newTarget = useTargets();
const { signal } = new AbortController();

it.each(['$JS.ACK.RUNS.sbr_1.3.70.90.1700.0', '$JS.ACK._.account.RUNS.sbr_1.3.70.90.1700.0.token'])(
  'reads the attempt from %s',
  (reply) => expect(attemptOf({ reply } as never)).toBe(3),
);

it('tells an erased body from one that cannot be fetched now, and never shows its URL', async () => {
  const target = await newTarget(() => 410);
  const url = `${target.url}/the-credential`;
  expect(await fetchBody(url, signal)).toBeUndefined();
  target.respond = () => 503;
  const error = inspect(await fetchBody(url, signal).catch((thrown) => thrown));
  expect(error).toContain('HTTP 503');
  expect(error).not.toContain('the-credential');
});
