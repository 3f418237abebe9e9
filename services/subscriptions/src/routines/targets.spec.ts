import { describe, expect, it } from '@jest/globals';
import { parseNetworks } from '#libs/runtime';
import { targetProblem, resolveBriefly } from './targets.js';

const problemOf = (more: object, addresses: string[] = []) =>
  targetProblem({ type: 'http', url: 'https://app.example/', ...more }, [], () => Promise.resolve(addresses));

describe('an HTTP target', () => {
  it('is judged by the addresses of its name, and may be saved while it has none', async () => {
    expect(await problemOf({}, ['10.0.0.1', 'fd00::1'])).toContain('HOOKWELL_ALLOW_TARGETS');
    expect(await problemOf({}, ['1.2.3.4'])).toBeUndefined();
    expect(await problemOf({}, [])).toBeUndefined();
  });

  it('may be localhost only where that is allowed', async () => {
    const target = { type: 'http', url: 'http://localhost:3000/' } as const;
    expect(await targetProblem(target, undefined, resolveBriefly)).toContain('not a public address');
    expect(await targetProblem(target, parseNetworks('127.0.0.0/8'), resolveBriefly)).toBeUndefined();
  });

  it.each<[object, string]>([
    [{ 'A b': 'hidden' }, 'HTTP token'],
    [{ A: 'hidden\n' }, 'one line'],
    [{ A: 'hidden é' }, 'ASCII'],
    [{ A: 'hidden', a: 'hidden' }, 'twice'],
    [{ A: 'hidden'.repeat(2000) }, '8192 bytes'],
    [{ Host: 'hidden' }, "Hookwell's"],
    [{ 'content-LENGTH': 'hidden' }, "Hookwell's"],
    [{ 'Webhook-Signature': 'hidden' }, "Hookwell's"],
    [{ 'X-Slack-Request-Timestamp': 'hidden' }, "Hookwell's"],
  ])(
    'refuses headers that would break or override the request, without quoting a value (%#)',
    async (headers, cause) => {
      const problem = await problemOf({ headers, sign_as: 'slack_v0' });
      expect(problem).toContain(cause);
      expect(problem).not.toContain('hidden');
    },
  );

  it.each(['github', 'gitlab_token', 'sendgrid_ecdsa'])('cannot be signed for as %s', async (sign_as) => {
    expect(await problemOf({ sign_as })).toContain('HMAC profile');
  });
});
