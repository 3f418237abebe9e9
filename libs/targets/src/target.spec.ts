import { describe, expect, it } from '@jest/globals';
import type { GivenTarget } from './kinds.js';
import { DEFAULT_RETRY_DELAYS_S } from './retry-delays.js';
import { changeProblem, givenProblem, ownSettingsOf, secretsGiven, secretsHeld, targetOf } from './target.js';

const http = (settings: object) => ({ type: 'http', ...settings }) as GivenTarget;
const url = 'https://a.test/in';

const EXAMPLES = [
  { type: 'stream' },
  { type: 'pull', retry_delays_s: [] },
  http({ url }),
  http({ url, retry_delays_s: DEFAULT_RETRY_DELAYS_S, method: 'PUT', signing_secret: 'abcd', headers: { A: 'b' } }),
  http({ secret_url: `${url}/token`, format: 'slack' }),
  http({ format: 'pagerduty', routing_key: 'key' }),
] as GivenTarget[];

it.each(EXAMPLES)('a target that is sent back as it reads, or as its own settings, stays as it is (%#)', (given) => {
  const stored = targetOf(given);
  for (const again of [stored, ownSettingsOf(stored)] as GivenTarget[]) {
    expect(givenProblem(again) ?? changeProblem(again, stored)).toBeUndefined();
    expect(targetOf(again, stored)).toEqual(stored);
    expect(Object.values(secretsGiven(again, stored)).filter(Boolean)).toEqual([]);
  }
});

it("retry delays are the routine's own when it gives any, even the default ones", () => {
  const read = targetOf(http({ url }));
  const targets = [read, http({ url, retry_delays_s: DEFAULT_RETRY_DELAYS_S }), { ...read, retry_delays_s: [1] }];
  expect(targets.map((each) => targetOf(each as GivenTarget, read))).toMatchObject(
    [false, true, true].map((own_retry_delays) => ({ own_retry_delays })),
  );
});

describe('a sealed setting', () => {
  const paging = targetOf(http({ format: 'pagerduty', routing_key: 'key' }));
  const secret = targetOf(http({ secret_url: `${url}/token\r\n`, headers: { A: 'b' } }));

  it('goes when it has no use', () => {
    expect(secretsHeld(targetOf(http({ url }), paging))).toEqual([]);
    expect(secretsHeld(targetOf(http({ url }), secret))).toEqual(['headers']);
  });

  it('is never sent to another server unless it is given again', () => {
    expect(changeProblem(http({ url, format: 'pagerduty' }), paging)).toMatch(/^target.routing_key: .* again/);
    expect(changeProblem(http({ url, format: 'pagerduty', routing_key: 'key' }), paging)).toBeUndefined();
    expect(changeProblem(http({ secret_url: 'https://b.test/token' }), secret)).toMatch(/^target.headers: .* again/);
    expect(
      changeProblem(http({ url: 'https://b.test/' }), targetOf(http({ url, signing_secret: 'a' }))),
    ).toBeUndefined();
  });

  it("is not taken from a copy of another routine's read", () => {
    expect(changeProblem(secret as GivenTarget)).toContain('only the part that reads back');
  });
});

it.each([
  [{}, 'url: give it'],
  [{ url, secret_url: url }, 'not both'],
  [{ format: 'pagerduty' }, 'routing_key: the format pagerduty needs it'],
  [{ url, routing_key: 'key' }, 'only for the format pagerduty'],
  [{ url, format: 'slack', sign_as: 'stripe_v1' }, 'not signed'],
])('%j is refused', (settings, words) => {
  expect(givenProblem(http(settings)) ?? changeProblem(http(settings))).toContain(words);
});
