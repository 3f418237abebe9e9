import { beforeAll, describe, expect, it } from '@jest/globals';
import { DAY_MS, HOUR_MS, SECOND_MS } from '#libs/model';
import { useClock } from '#test/clock';
import { eventually } from '#test/eventually';
import { useStack } from '#test/stack';
import { newWorkspace, type Workspace } from '#test/workspace';

const clock = useClock();
const stack = useStack();

let workspace: Workspace;
beforeAll(async () => void (workspace = await newWorkspace(stack)));

const every = (cron: string) => ({ type: 'schedule', cron }) as const;

async function ticksOf(routine_id: string) {
  const receipts = await workspace.allReceipts({ routine_id });
  return receipts.map(({ delivery_id }) => Date.parse(delivery_id!.slice('tick:'.length))).sort((a, b) => a - b);
}

describe('a schedule', () => {
  it('has the ticks from when it was made or changed, although dispatch was down then', async () => {
    const { api } = workspace;
    clock.set(Math.ceil(Date.now() / HOUR_MS) * HOUR_MS + 60 * SECOND_MS);
    const hourMs = Math.floor(Date.now() / HOUR_MS) * HOUR_MS;
    const changed = await api.call('createRoutine', { body: { name: 'changed', trigger: every('0 * * * *') } });
    await eventually(async () => expect(await stack.sql('SELECT FROM dispatch.schedules')).toHaveLength(1));
    await stack.stop('data');
    const made = await api.call('createRoutine', { body: { name: 'made', trigger: every('0/30 * * * *') } });
    clock.advance(HOUR_MS);
    await api.call('changeRoutine', { routine_id: changed.routine_id, body: { trigger: every('45 * * * *') } });
    await api.call('changeRoutine', { routine_id: made.routine_id, body: { name: 'renamed' } });
    clock.advance(HOUR_MS);
    await stack.start('data');
    const minutesOf = async (id: string) => (await ticksOf(id)).map((ms) => (ms - hourMs) / 60_000);
    await eventually(async () => expect(await minutesOf(made.routine_id)).toEqual([30, 60, 90, 120]));
    await eventually(async () => expect(await minutesOf(changed.routine_id)).toEqual([60, 105]));
    for (const { routine_id } of [made, changed]) await api.call('deleteRoutine', { routine_id });
  });

  // Berlin's clocks change at 01:00 UTC: in March from 2:00 to 3:00, and in October from 3:00 back to 2:00.
  it.each([
    ['skips 2:30, and fires at 3:00 instead', 2, '01:00', '00:30'],
    ['has 2:30 twice, and fires at the first', 9, '00:30', '01:30'],
  ])('keeps local time through a night that %s', async (_night, month, thatNight, nextNight) => {
    const lastDay = new Date(Date.UTC(new Date(Date.now()).getUTCFullYear() + 1, month, 31));
    const sundayMs = lastDay.getTime() - lastDay.getUTCDay() * DAY_MS;
    clock.set(sundayMs - HOUR_MS / 2);
    const [nightly, hourly] = await Promise.all(
      ['30 2 * * *', '0 * * * *'].map(async (cron) => {
        const trigger = { ...every(cron), timezone: 'Europe/Berlin' };
        return (await workspace.api.call('createRoutine', { body: { name: cron, trigger } })).routine_id;
      }),
    );
    const timesOf = async (id: string) => (await ticksOf(id)).map((ms) => new Date(ms).toISOString().slice(11, 16));

    // Hour by hour, so that the scheduler looks for its next tick from inside each of them.
    const hours = ['00:00', '01:00', '02:00', '03:00'];
    for (const passed of hours.keys()) {
      clock.set(sundayMs + (passed + 0.25) * HOUR_MS);
      await eventually(async () => expect(await timesOf(hourly)).toEqual(hours.slice(0, passed + 1)));
    }
    await workspace.api.call('deleteRoutine', { routine_id: hourly });
    clock.advance(DAY_MS);
    await eventually(async () => expect(await timesOf(nightly)).toEqual([thatNight, nextNight]));
    await workspace.api.call('deleteRoutine', { routine_id: nightly });
  });

  it('goes on after the clock was ahead, and through times that it has had', async () => {
    const { api } = workspace;
    const { routine_id } = await api.call('createRoutine', { body: { name: 'tick', trigger: every('* * * * * *') } });
    const hasTick = (fits: (ms: number) => boolean, times = 1) =>
      eventually(async () => expect((await ticksOf(routine_id)).filter(fits).length).toBeGreaterThanOrEqual(times));
    await hasTick(() => true, 2);
    const [, secondMs] = await ticksOf(routine_id);
    clock.advance(40 * DAY_MS);
    await hasTick((ms) => ms > secondMs! + DAY_MS);
    await api.call('changeRoutine', { routine_id, body: { name: 'changed ahead' } });
    clock.set(secondMs! - 1500);
    await eventually(async () => {
      // Under load the scheduler may first see the clock when it is past that tick again.
      const [{ fired_through_ms }] = await stack.sql('SELECT * FROM dispatch.schedules');
      if (Number(fired_through_ms) > secondMs! + DAY_MS) clock.set(secondMs! - 1500);
      expect(Number(fired_through_ms)).toBeLessThan(secondMs! + DAY_MS);
    });
    await hasTick((ms) => ms === secondMs, 2);
    await api.call('deleteRoutine', { routine_id });
    const { audit_events } = await api.call('listAuditEvents', {});
    const latest = audit_events.find((event) => event.action === 'routine.delete' && event.routine_id === routine_id);
    expect(Date.parse(latest!.occurred_at)).toBeLessThan(secondMs! + DAY_MS);
  });
});

it('finds the events that came before the clock was set back', async () => {
  const source = await workspace.subscribe();
  await source.routine();
  await source.deliver({ extra: { note: 'needle' } });
  clock.advance(-HOUR_MS);
  expect((await workspace.api.call('searchBodies', { body: { text: 'needle' } })).matches).toHaveLength(1);
  clock.advance(HOUR_MS);
});

it("moves a retry back with the database's clock, and keeps its delay", async () => {
  const own = await newWorkspace(stack);
  const source = await own.subscribe();
  const { routine_id } = await source.routine({ target: { type: 'pull', retry_delays_s: [600] } });
  await source.deliver();
  const { run_id, lease } = (await own.api.call('claimRuns', { body: { routine_id, wait_s: 20 } })).runs[0]!;
  await own.api.call('reportOutcome', { run_id, body: { lease, status: 'failed' } });
  await stack.stop('data');
  const ahead = (time: string) => `${time} = ${time} + interval '40 days'`;
  await stack.sql(`UPDATE dispatch.queue SET ${ahead('due_at')}, ${ahead('leased_at')} WHERE run_id = $1`, [run_id]);
  await stack.start('data');
  const wait = 'SELECT extract(epoch FROM due_at - now())::float8 AS s FROM dispatch.queue WHERE run_id = $1';
  await eventually(async () => expect((await stack.sql(wait, [run_id]))[0].s).toBeLessThan(800));
  expect((await stack.sql(wait, [run_id]))[0].s).toBeGreaterThan(500);
});

it('removes nothing new when the services start again under a clock that is a year ahead', async () => {
  await clock.run(stack, 39 * DAY_MS);
  const own = await newWorkspace(stack);
  const source = await own.subscribe();
  await source.routine({ target: { type: 'pull' } });
  await source.deliver();
  const [receipt] = await own.receipts(1);
  await stack.stop('data', 'control');
  clock.advance(365 * DAY_MS);
  // Each is old by any count, and is the last thing that its service's round removes.
  const old = {
    "evidence.body_keys WHERE key_id = 'key_0'": "evidence.body_keys VALUES ('key_0', '', '{}')",
    "dispatch.ordinals WHERE evidence_id = 'evd_0'": "dispatch.ordinals VALUES ('evd_0', 1)",
    "receipts.refusals WHERE cause = 'old'": "receipts.refusals VALUES ('', '', 'old', '{}', 1, '2001-01-01', '{}')",
  };
  for (const row of Object.values(old)) await stack.sql(`INSERT INTO ${row}`);
  await stack.start('data', 'control');
  for (const rows of Object.keys(old))
    await eventually(async () => expect(await stack.sql(`SELECT FROM ${rows}`)).toEqual([]));

  expect(await own.allReceipts()).toMatchObject([{ run_status: 'queued' }]);
  expect(await stack.sql('SELECT FROM evidence.bodies WHERE $1 = ANY (workspace_ids)', [own.id])).toHaveLength(1);
  expect((await own.api.call('claimRuns', { body: { wait_s: 20 } })).runs).toMatchObject([{ run_id: receipt!.run_id }]);
});
