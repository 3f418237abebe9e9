import { describe, expect, it } from '@jest/globals';
import { useStack } from '#test/stack';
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

  it('refuses what cannot be changed, a wrong value and an unknown connection', async () => {
    const { request, subscribe } = await newWorkspace(stack);
    const path = `/connections/${(await subscribe()).at.connection_id}`;
    for (const body of [{ connector: 'stripe' }, { key_policy: 'never' }, { name: ' ' }])
      expect((await request('PATCH', path, body)).status).toBe(400);
    expect((await request('PATCH', '/connections/conn_none', {})).status).toBe(404);
  });
});
