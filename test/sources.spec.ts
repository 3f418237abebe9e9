import { describe, expect, it } from '@jest/globals';
import { useStack } from '#test/stack';
import { newTerminal } from '#test/terminal';
import { newWorkspace } from '#test/workspace';

const stack = useStack();

describe('PATCH on a connection', () => {
  it('changes the fields that it is given, and keeps the rest and the URL', async () => {
    const { api, subscribe } = await newWorkspace(stack);
    const { at, deliver } = await subscribe('github_sha256', { keep_bodies: false });
    const change = (body: object) => api.call('changeConnection', { ...at, body });
    expect(await change({ name: 'Code' })).toMatchObject({ name: 'Code', keep_bodies: false, key_policy: 'expire' });
    const changed = await change({ key_policy: 'renew', keep_bodies: null });
    expect(changed).toMatchObject({ name: 'Code', keep_bodies: true, key_policy: 'renew' });
    expect(await change({ name: 'Code' })).toEqual(changed);
    expect(await api.call('readConnection', at)).toEqual(changed);
    const { audit_events } = await api.call('listAuditEvents', {});
    expect(audit_events.filter(({ action }) => action === 'connection.update')).toHaveLength(2);
    await deliver();
  });

  it('shows the body limit that is in force, and stores none for a default', async () => {
    const { api, subscribe } = await newWorkspace(stack);
    const [{ at }, stripe] = [await subscribe(), await subscribe('stripe_v1')];
    const limit = (max_body_bytes: number | null) => api.call('changeConnection', { ...at, body: { max_body_bytes } });
    const byDefault = { max_body_bytes: 25 * 2 ** 20, max_body_bytes_is_default: true };
    expect((await api.call('listSources', {})).sources[0]).toMatchObject(byDefault);
    expect(await api.call('readConnection', stripe.at)).toMatchObject({ max_body_bytes: 262_144 });
    expect(await limit(1000)).not.toHaveProperty('max_body_bytes_is_default');
    expect(await limit(null)).toMatchObject(byDefault);
  });

  it('refuses what cannot be changed, a wrong value and an unknown connection', async () => {
    const { request, subscribe } = await newWorkspace(stack);
    const path = `/connections/${(await subscribe()).at.connection_id}`;
    for (const body of [{ connector: 'stripe' }, { key_policy: 'never' }, { name: ' ' }])
      expect((await request('PATCH', path, body)).status).toBe(400);
    expect((await request('PATCH', '/connections/conn_none', {})).status).toBe(404);
  });
});

describe('the command line', () => {
  it('adds a source that renews, and changes it in place', async () => {
    const cli = await newTerminal(stack);
    expect(await cli.json(['add', 'github', '--keep-bodies', 'false'])).toMatchObject({ key_expires_at: null });
    expect(await cli.text(['sources'])).toContain('when rotated');
    const edited = await cli.json(['sources', 'edit', 'github', '--name', 'Code', '--key-policy', 'expire']);
    expect(edited).toMatchObject({ name: 'Code', key_policy: 'expire', keep_bodies: false });
    const wrong = await cli.run(['sources', 'edit', 'Code', '--key-policy', 'never']);
    expect(wrong.stderr).toContain('key_policy must be one of');
  });

  it('keeps the secret in use through two rotations, and says when its overlap is shorter than asked', async () => {
    const cli = await newTerminal(stack);
    const source = await cli.subscribe();
    expect((await cli.json(['rotate', '--overlap-hours', '1'])).warnings).toEqual([]);
    expect((await cli.run(['rotate'])).stderr).toContain('shorter than asked: the older key k1 ends at');
    await source.deliver();
  });

  it('names the routines of a source that it removes, and they are no longer active', async () => {
    const cli = await newTerminal(stack);
    await (await cli.subscribe()).routine();
    expect((await cli.run(['sources', 'remove', 'github'])).stderr).toContain('no more events: "all"');
    expect(await cli.text(['sources', 'remove', 'github', '--yes'])).toContain('no more events: "all"');
    expect(await cli.text(['routines'])).toContain('source deleted');
  });
});
