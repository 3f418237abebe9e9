import { describe, expect, it } from '@jest/globals';
import { isCredentialHeader } from './headers.js';
import { isInHeader } from './scheme.js';
import { findByAnyName, findProfile, PROFILES, searchProfiles } from './registry.js';

describe('the registry', () => {
  it('has one profile for each name and provider', () => {
    expect(new Set(PROFILES.map(({ name }) => name)).size).toBe(PROFILES.length);
    expect(new Set(PROFILES.map(({ provider }) => provider)).size).toBe(PROFILES.length);
  });

  it('has at least 150 vendors, and finds each by its provider and by its title', () => {
    expect(PROFILES.filter(({ confirmed }) => confirmed.by !== 'generic').length).toBeGreaterThanOrEqual(150);
    expect(
      PROFILES.filter((each) => findByAnyName(each.provider) !== each || findByAnyName(each.title) !== each),
    ).toEqual([]);
  });

  it.each([
    ['Pub Sub', ['google_pubsub']],
    ['sign dropbox', ['dropbox_sign']],
    ['box', ['box', 'dropbox', 'dropbox_sign']],
    ['AUTH0', ['auth_zero']],
    ['no such vendor', []],
  ])('is searched for %s', (typed, providers) => {
    expect(searchProfiles(typed).map(({ provider }) => provider)).toEqual(providers);
  });

  it('knows every header that carries a secret as a credential, so that no source can keep it', () => {
    const schemes = PROFILES.flatMap((each) => [each, ...each.variants]).map(({ scheme }) => scheme);
    const places = schemes
      .filter(({ algorithm, jwt }) => algorithm === 'token' || (jwt && !jwt.bodyDigest))
      .flatMap(({ signature }) => signature.at);
    expect(places.filter((place) => isInHeader(place) && !isCredentialHeader(place))).toEqual([]);
  });

  it('declares GitHub as the API reference does', () => {
    expect(findProfile('github_sha256')?.spec).toEqual({
      signature_profile: 'github_sha256',
      header: 'X-Hub-Signature-256',
      timestamp_tolerance_s: 300,
      event_types: ['issues', 'issue_comment', 'pull_request', 'repository'],
      provider_event_id: { source: 'response_header', header: 'X-GitHub-Delivery' },
    });
  });

  it('asks for a notification URL of just the vendors that sign it', () => {
    const providers = PROFILES.filter(({ signsUrl }) => signsUrl).map(({ provider }) => provider);
    expect(providers.sort()).toEqual(
      'contentful google_pubsub hubspot mandrill messagebird monday plivo qstash square trello twilio'.split(' '),
    );
  });

  it.each([
    ['stripe_v1', 'fresh'],
    ['sendgrid_ecdsa', 'signed'],
    ['twilio_sha1', 'signed'],
    ['gitlab_token', 'token'],
    ['mailgun_sha256', 'token'],
    ['adyen_sha256', 'token'],
    ['paypal_rsa', 'token'],
    ['google_pubsub_jwt', 'token'],
    ['aws_sns_rsa', 'signed'],
    ['qstash_jwt', 'fresh'],
    ['composio_v1', 'brokered'],
  ])('trusts %s as %s', (name, trust) => {
    expect(findProfile(name)?.trust).toBe(trust);
  });

  it.each(PROFILES)('gives $name a spec that a subscription may send', ({ name, provider, spec }) => {
    expect(provider.startsWith(name.split('_')[0]!)).toBe(true);
    expect(spec.timestamp_tolerance_s).toBeGreaterThan(0);
    expect(spec.timestamp_tolerance_s).toBeLessThanOrEqual(900);
    expect(spec.event_types.join(' ')).toMatch(/^(?:[\w.:/-]{1,128}(?: |$)){1,32}$/);
  });
});
