import { expect, it } from '@jest/globals';
import { readDomain } from './server.js';

it.each([
  ['hooks.example.com', 'hooks.example.com'],
  [' HTTPS://Hooks.Example.com./\r\n', 'hooks.example.com'],
  ['hooks.example.com:443', 'hooks.example.com'],
  ['localhost:8443', 'localhost:8443'],
  ['bücher.example', 'xn--bcher-kva.example'],
])('reads %j as %s', (given, domain) => {
  expect(readDomain(given)).toBe(domain);
});

it.each([
  '',
  'http://a.example',
  'a.example:80',
  'a.example/hooks',
  'a.example?b',
  'user@a.example',
  '*.example',
  'a..example',
  'a.example,b.example',
  'a.example\nUser=root',
  '{$HOME}',
  '%h.example',
])('refuses %j', (given) => {
  expect(readDomain(given)).toBeUndefined();
});
