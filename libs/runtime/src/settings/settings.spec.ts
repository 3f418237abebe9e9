import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { inspect } from 'node:util';
import { expect, it } from '@jest/globals';
import { readSettings, required, settingsFor } from './settings.js';

it('uses the defaults for unset and empty variables', () => {
  expect(readSettings({ HOOKWELL_MAX_BODY_BYTES: '' })).toMatchObject({
    rateLimit: undefined,
    maxBodyBytes: 262144,
    publicUrl: 'http://127.0.0.1:8470',
  });
});

it('reads values as people type them', () => {
  const env = { HOOKWELL_API_PORT: ' 9000\r', HOOKWELL_PUBLIC_URL: 'HTTPS://Hooks.example.com/in/' };
  expect(readSettings(env)).toMatchObject({ apiPort: 9000, publicUrl: 'https://hooks.example.com/in' });
});

it.each([
  ['HOOKWELL_RATE_LIMIT', '2,000'],
  ['HOOKWELL_API_PORT', '70000'],
  ['HOOKWELL_HOST', 'example.com:80'],
  ['HOOKWELL_PUBLIC_URL', 'hooks.example.com'],
  ['HOOKWELL_DATABASE_URL', 'mysql://user:hunter2@db'],
])('names %s, and not its value, when it is wrong', (name, value) => {
  expect(() => readSettings({ [name]: value })).toThrow(name);
  expect(() => readSettings({ [name]: value })).not.toThrow(value);
});

it('reads a value from a file, and says what is wrong with one', () => {
  const dir = mkdtempSync(join(tmpdir(), 'hookwell-settings-'));
  const env = { HOOKWELL_NATS_URL_FILE: join(dir, 'url') };
  expect(() => readSettings(env)).toThrow('HOOKWELL_NATS_URL_FILE names a file that cannot be read');
  writeFileSync(env.HOOKWELL_NATS_URL_FILE, '\n');
  expect(() => readSettings(env)).toThrow('an empty file');
  writeFileSync(env.HOOKWELL_NATS_URL_FILE, '\ufeffnats://broker\r\n');
  expect(readSettings(env).natsUrl?.reveal()).toBe('nats://broker');
  expect(() => readSettings({ ...env, HOOKWELL_NATS_URL: 'nats://other' })).toThrow('not both');
  rmSync(dir, { recursive: true });
});

it('gives a service its own URL where it has one', () => {
  const settings = readSettings({ HOOKWELL_NATS_URL: 'nats://all', HOOKWELL_RECEIPTS_NATS_URL: 'nats://own' });
  expect(settingsFor('receipts', settings).natsUrl?.reveal()).toBe('nats://own');
  expect(settingsFor('ingest', settings).natsUrl?.reveal()).toBe('nats://all');
});

it('names a required setting that is unset', () => {
  expect(() => required(readSettings({}), 'natsUrl')).toThrow('Set HOOKWELL_NATS_URL');
});

it('never prints a credential', () => {
  const settings = readSettings({ HOOKWELL_DATABASE_URL: 'postgres://user:hunter2@db' });
  expect(inspect(settings) + JSON.stringify(settings)).not.toContain('hunter2');
});
