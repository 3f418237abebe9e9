import { describe, expect, it } from '@jest/globals';
import { eventsIn, inspectDelivery, inspectSigned, profileNamed } from '#test/deliveries';
import { forward } from './forward.js';
import { MAX_QUERY_LENGTH, withQuery } from './query.js';
import { sign } from './sign.js';

const SECRET = 's3cret+/=';

function inspectWith(query: string) {
  const profile = profileNamed('hmac_sha256_hex');
  const signed = sign(profile, SECRET, { url: `https://a.example/in${query}`, body: Buffer.from('{}'), nowMs: 0 });
  return inspectDelivery(profile, SECRET, signed, 0);
}

describe('a sender’s query', () => {
  it.each([
    ['', undefined],
    ['?', undefined],
    ['?shop=7', 'shop=7'],
    ['?b=%2f+x&a=1&a=2&flag&bad=%zz', 'b=%2f+x&a=1&a=2&flag&bad=%zz'],
    ['?city=KÃ¶ln#top\t', 'city=K%C3%B6ln%23top%09'],
    ['?token=t&shop=7&Api-Key=k&client_secret=s&%74oken=t&hub.verify_token=v', 'shop=7'],
    ['?key=PROJ-1&page_token=2&author=me', 'key=PROJ-1&page_token=2&author=me'],
    [`?code=${encodeURIComponent(SECRET)}`, undefined],
  ])('%j is kept as %j', (sent, query) => {
    expect(eventsIn(inspectWith(sent))[0]!.query).toBe(query);
  });

  it('is refused when escapes take it past the limit', () => {
    expect(inspectWith(`?a=${'é'.repeat(MAX_QUERY_LENGTH / 2)}`)).toMatchObject({ status: 413 });
  });

  it('goes with each event of a batch', () => {
    const events = eventsIn(inspectSigned('sendgrid_ecdsa', [{}, {}], { url: 'https://a.example/in?shop=7' }));
    expect(events.map(({ query }) => query)).toEqual(['shop=7', 'shop=7']);
  });

  it.each([
    ['http://a/in?via=gw', 'shop=7', 'http://a/in?via=gw&shop=7'],
    ['http://a/in', 'a=1&a=2', 'http://a/in?a=1&a=2'],
    ['http://a/in?via=gw#top', 'via=x&v%69a=y&shop=%2f', 'http://a/in?via=gw&shop=%2f#top'],
    ['http://a/in?via=gw', 'via=x', 'http://a/in?via=gw'],
    ['http://a/in', null, 'http://a/in'],
  ])('makes of the target %s and %s the URL %s', (target, query, url) => {
    expect(withQuery(target, query)).toBe(url);
  });

  it('is covered by a new signature that signs the URL', () => {
    const profile = profileNamed('square_sha256');
    const run = { body: Buffer.from('{}'), headers: {}, runId: 'r', attempt: 1, deliveryId: null, eventType: null };
    const signed = forward({ ...run, url: 'https://a.example/in', query: 'shop=7' }, { profile, secrets: [SECRET] });
    expect(eventsIn(inspectDelivery(profile, SECRET, signed, 0))).toMatchObject([{ query: 'shop=7' }]);
  });
});
