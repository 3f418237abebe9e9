import { execFileSync } from 'node:child_process';
import { expect, it } from '@jest/globals';
import { curlOf } from './curl.js';

const sent = { method: 'PUT', url: "http://app.test/it's?a=$b", headers: { 'x-a': '`b`' }, body_bytes: 0, whole: true };

/** What a stand-in for curl gets from the shell: its arguments, and then its input. */
function received(body: string): string[] {
  const script = `curl() { printf '%s\\0' "$@"; cat; }\n${curlOf({ ...sent, body })}`;
  return execFileSync('sh', ['-c', script], { input: '' }).toString().split('\0');
}

it("keeps a sender's text as text in the shell", () => {
  const body = `@file '$(echo no)' "é"\n\\`;
  expect(received(body)).toEqual(['--globoff', '-X', 'PUT', sent.url, '-H', 'x-a: `b`', '--data-raw', body, '']);
});

it('has no character that a terminal would obey, and still sends it', () => {
  const body = 'é\x1b[201~\r\t';
  expect(curlOf({ ...sent, body })).toMatch(/^[ -~\n]+$/);
  expect(received(body).slice(-3)).toEqual(['--data-binary', '@-', body]);
});

it('is not offered for a body that was cut short', () => {
  expect(curlOf({ ...sent, body: '', whole: false })).toBeUndefined();
});
