import { describe, expect, it } from '@jest/globals';
import { compilePointer, stringifyJson } from '#libs/model';
import { newSigningPair, readStoredBody, sampleDelivery } from '#libs/signatures';
import { PROFILES } from '#libs/vendors';
import { masked } from './mask.js';

const FORM = 'application/x-www-form-urlencoded';

function mask(body: string, pointers: string[], signature_profile = 'github_sha256', contentType = 'application/json') {
  const stored = { body: Buffer.from(body), contentType, headers: {} };
  return masked(
    { signature_profile },
    stored,
    pointers.map((each) => compilePointer(each)!),
  ).body.toString();
}

function pointersTo(wanted: string, value: unknown): string[][] {
  if (typeof value !== 'object' || value === null) return value === wanted ? [[]] : [];
  return Object.entries(value).flatMap(([key, inner]) => pointersTo(wanted, inner).map((rest) => [key, ...rest]));
}

describe('a masked body', () => {
  it.each([
    ['keeps all other bytes', '{ "a": 1.10, "b": {"c": "x"} }', ['/b/c'], '{ "a": 1.10, "b": {"c": "[masked]"} }'],
    ['hides a whole object', '{"a":{"b":[1]},"c":2}', ['/a/b/0', '/a'], '{"a":"[masked]","c":2}'],
    ['hides each use of a repeated key', '{"a":1,"\\u0061":2}', ['/a'], '{"a":"[masked]","\\u0061":"[masked]"}'],
    ['takes * for any item', '[{"a":1},{"a":2,"b":3}]', ['/*/a'], '[{"a":"[masked]"},{"a":"[masked]","b":3}]'],
    ['takes an index', '{"a":[1,2]}', ['/a/1'], '{"a":[1,"[masked]"]}'],
    ['leaves an id where an object may be', '{"a":"cus_1"}', ['/a/email'], '{"a":"cus_1"}'],
    ['hides JSON inside a string', '{"a":"{\\"b\\":1}"}', ['/a/b'], '{"a":"[masked]"}'],
    ['hides JSON in base64', `{"a":"${btoa('{"b":1}')}"}`, ['/a/b'], '{"a":"[masked]"}'],
    ['reads past a byte-order mark', '\uFEFF {"a":1}', ['/a'], '\uFEFF {"a":"[masked]"}'],
    ['is hidden whole by the empty pointer', '{"a":1}', [''], '"[masked]"'],
    ['is hidden whole if filters cannot read it', '<a>x</a>', ['/a'], '[masked]'],
  ])('%s', (_, body, pointers, expected) => {
    expect(mask(body, pointers)).toBe(expected);
  });

  it("hides a form's fields, however they are spelled", () => {
    expect(mask('From=%2B1&Fr%6Fm=2&To=a%20b', ['/From'], 'twilio_sha1', FORM)).toBe(
      'From=%5Bmasked%5D&From=%5Bmasked%5D&To=a%20b',
    );
  });

  it("hides values in a form's payload", () => {
    const form = new URLSearchParams({ payload: '{"a":"x","b":2}' }).toString();
    expect(new URLSearchParams(mask(form, ['/a'], 'github_sha256', FORM)).get('payload')).toBe(
      '{"a":"[masked]","b":2}',
    );
  });

  it.each(PROFILES.map((profile) => [profile.name, profile] as const))(
    'of %s loses what filters see at a pointer',
    (name, profile) => {
      const options = {
        url: 'https://hooks.example.com/a',
        nowMs: 0,
        upstreamConnectionId: 'c',
        extra: { secret: 'lovelace' },
      };
      const { body, headers } = sampleDelivery(profile, newSigningPair(profile).signingSecret, options);
      const contentType = new Headers(headers).get('content-type');
      const data = readStoredBody(name, body, contentType);
      const stored = masked(
        { signature_profile: name },
        { body, contentType, headers: {} },
        pointersTo('lovelace', data),
      );
      const seen = [stored.body.toString(), stringifyJson(readStoredBody(name, stored.body, contentType))];
      expect(seen[0]).toContain('masked');
      expect(seen.join()).not.toContain('lovelace');
    },
  );

  it("hides a multipart form's fields and files", async () => {
    const form = new FormData();
    form.set('sender', 'ada@example.com');
    form.set('subject', 'Hello');
    form.set('file', new File(['passport'], 'ada.txt'));
    const request = new Response(form);
    const headers = { 'content-type': request.headers.get('content-type')! };
    const text = mask(await request.text(), ['/sender', '/file'], 'mailgun_sha256', headers['content-type']);
    expect([...((await new Response(text, { headers }).formData()) as any)]).toEqual([
      ['sender', '[masked]'],
      ['subject', 'Hello'],
      ['file', '[masked]'],
    ]);
  });
});
