import { expect, it } from '@jest/globals';
import { consolePage, LoginCookie } from './login-cookie.js';

it("goes on only to the console's own pages", () => {
  const own = ['/', '/receipts/rcp_1?workspace=ws_a', '/receipts?since=2027-01-01T00%3A00%3A00Z&text=a+b'];
  expect(own.map(consolePage)).toEqual(own);
  const others = ['https://a.test/', '//a.test', '/\\a.test', '@a.test', '.a.test', '/api/v1/oidc/login', '/\n', '/#x'];
  expect(others.map(consolePage)).toEqual(others.map(() => '/'));
});

it('reads back what it set, and keeps it to one host under TLS', () => {
  const cookie = new LoginCookie('https://hookwell.test');
  const login = { state: 's', nonce: 'n', verifier: 'v', page: '/audit?workspace=ws_a&cursor=1', cli: true };
  const [pair, ...attributes] = cookie.set(login).split('; ');
  expect(cookie.read(`other=1; ${pair}`)).toEqual(login);
  expect(cookie.read(pair.replace('__Host-', ''))).toBeUndefined();
  expect(attributes).toEqual(expect.arrayContaining(['Secure', 'HttpOnly', 'SameSite=Lax']));
});
