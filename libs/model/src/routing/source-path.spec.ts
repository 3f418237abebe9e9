import { expect, it } from '@jest/globals';
import { sourcePathProblem, urlAtPath } from './source-path.js';

it('takes the paths that endpoints usually have, and none that a request could not reach', () => {
  const usual = ['/hooks/stripe', '/webhooks/stripe/', '/webhooks', '/api/webhooks/a%20b', '/hook.php', '/routines2'];
  const unreachable = [
    '',
    '/',
    'hooks',
    '//a',
    '/a/../b',
    '/a b',
    '/a?b',
    '/é',
    'https://a.example/b',
    '/a'.repeat(129),
  ];
  const own = ['/healthz', '/readyz/', '/routines/x', '/webhooks/ws_a', '/webhooks/a/b/c'];
  expect([...usual, ...unreachable, ...own].filter((path) => !sourcePathProblem(path))).toEqual(usual);
});

it.each([
  ['https://a.example/webhooks/ws_a/c/s', 'https://a.example/sms/'],
  ['https://relay.example:443/to/me/webhooks/ws_a/c/s', 'https://relay.example:443/to/me/sms/'],
  ['https://old.example/app/sms', 'https://old.example/app/sms'],
  ['https://a.example/rewritten', 'https://a.example/sms/'],
])('has a vendor that is told %s sign %s at the path', (notificationUrl, signed) => {
  expect(urlAtPath(notificationUrl, '/sms/')).toBe(signed);
});
