import { describe, expect, it } from '@jest/globals';
import { DAY_MS, HOUR_MS, MINUTE_MS } from '../time.js';
import { concernsOf, findingsOf } from './attention.js';
import { evolveHealth, type RunHealth } from './run-health.js';

const NOW_MS = 100 * DAY_MS;
const SOURCE = 'conn_1/wsub_1';
const HTTP = { target: { type: 'http' } };

/** One subscription and one `pull` routine. `attempts` are its runs' revisions, `agoMs` before now. */
function world({
  keyLeftMs = 20 * DAY_MS,
  key_policy = 'expire',
  routine = {},
  runs = {},
  attempts = [],
  agoMs = HOUR_MS,
  ...facts
}: any) {
  const current_key = { version: 'k1', not_before_ms: NOW_MS - 10 * MINUTE_MS, not_after_ms: NOW_MS + keyLeftMs };
  const workspace = {
    connections: new Map([['conn_1', { key_policy }]]),
    subscriptions: new Map([[SOURCE, { connection_id: 'conn_1', subscription_id: 'wsub_1', current_key }]]),
    routines: new Map([['rtn_1', { routine_id: 'rtn_1', active: true, target: { type: 'pull' }, ...routine }]]),
  };
  let health: RunHealth | undefined;
  for (const attempt of attempts) {
    const [run_status, count = 1, reason = null] = attempt.split(' ');
    health = evolveHealth(health, { run_id: 'run_1', run_status, attempts: Number(count), reason }, NOW_MS - agoMs);
  }
  const usual = { nowMs: NOW_MS, unclaimedAfterMs: 2 * MINUTE_MS, refusals: {}, held: {} };
  return [workspace, { ...usual, runs: { rtn_1: runs }, health: { rtn_1: health }, ...facts }] as const;
}

const concerns = (given: object) => concernsOf(...world(given)).map(({ kind, detail }) => `${kind}: ${detail}`);
const kinds = (given: object) => concernsOf(...world(given)).map(({ kind }) => kind);
const alerts = (given: object) =>
  findingsOf(...world(given)).flatMap(({ kind, alerts = [] }) => alerts.map((alert) => ({ kind, ...alert })));
const alertKinds = (given: object) => alerts(given).map(({ kind }) => kind);

it.each([
  [5, 500, []],
  [3, 500, ['disk_low']],
  [0.3, 1, []],
  [0.15, 1, ['disk_low']],
])('with %d GiB free of %d, lists and raises %j', (free, total, expected) => {
  const disks = [{ freeBytes: free * 2 ** 30, totalBytes: total * 2 ** 30 }];
  expect([kinds({ disks }), alertKinds({ disks })]).toEqual([expected, expected]);
});

it.each([
  [{ keyLeftMs: 7 * DAY_MS + 1 }, []],
  [{ keyLeftMs: 7 * DAY_MS }, ['key_expiring: The key expires in 7 days.']],
  [{ keyLeftMs: HOUR_MS }, ['key_expiring: The key expires in 1 hour.']],
  [{ keyLeftMs: 0 }, [expect.stringContaining('key_expired')]],
  [{ keyLeftMs: 0, held: { [SOURCE]: 2 } }, [expect.stringContaining('key_expired')]],
  [{ keyLeftMs: HOUR_MS, key_policy: 'renew' }, []],
  [{ keyLeftMs: -DAY_MS, key_policy: 'renew' }, []],
  [
    { held: { [SOURCE]: 2 } },
    ['deliveries_held: 2 events came under an expired key or behind one that did, and started nothing yet.'],
  ],
  [{ runs: { queued: 1000 } }, ['runs_unclaimed: No worker is taking its runs, with 1000 or more runs waiting.']],
  [{ runs: { queued: 5, running: 1 } }, []],
  [{ runs: { queued: 5 }, routine: { hold: true } }, ['runs_held: The routine is on hold, with 5 runs waiting.']],
  [{ runs: { queued: 5 }, routine: { active: false } }, ['runs_held: The routine is paused, with 5 runs waiting.']],
  [{ runs: { queued: 5 }, routine: HTTP }, []],
  [{ runs: { queued: 5, oldestWaitingMs: NOW_MS - DAY_MS }, routine: { delay_s: 86_400 } }, []],
])('reports %j as %j', (given, expected) => {
  expect(concerns(given)).toEqual(expected);
});

it('puts problems before warnings', () => {
  const given = { keyLeftMs: DAY_MS, routine: HTTP, runs: { retrying: 1, failed: 1 } };
  expect(kinds(given)).toEqual(['target_failing', 'runs_failed', 'key_expiring']);
});

it('alerts on a key once a day for its last week, and once a day after its end', () => {
  const sent = new Map<string, string>();
  for (let nowMs = NOW_MS; nowMs < NOW_MS + 32 * DAY_MS; nowMs += 10 * MINUTE_MS)
    for (const { kind, window } of alerts({ keyLeftMs: 30 * DAY_MS, nowMs })) sent.set(`${kind} ${window}`, kind);
  expect([...sent.values()]).toEqual([...Array(7).fill('key_expiring'), 'key_expired', 'key_expired']);
});

it('does not count an expiring key as resolved when it expires', () => {
  expect(findingsOf(...world({ keyLeftMs: 0 }))).toContainEqual(
    expect.objectContaining({ kind: 'key_expiring', alerts: [] }),
  );
});

describe('refusals', () => {
  const refused = (cause: string, ...reports: [count: number, minutesAgo: number][]) => ({
    cause,
    detail: "a stranger's words",
    reports: reports.map(([count, minutesAgo]) => ({ count, atMs: NOW_MS - minutesAgo * MINUTE_MS })),
  });
  const at = (...refusals: object[]) => ({ refusals: { [SOURCE]: refusals } });

  it('raise an alert when there are ten with one cause in five minutes', () => {
    expect(alerts(at(refused('busy', [1, 0], [9, 4])))).toMatchObject([{ data: { cause: 'busy', count: 10 } }]);
    expect(alerts(at(refused('busy', [1, 0], [9, 5])))).toEqual([]);
    expect(alerts(at(refused('busy', [9, 0]), refused('body_invalid', [9, 0])))).toEqual([]);
    expect(alerts(at(refused('busy', [10, 5])))).toEqual([]);
    expect(JSON.stringify(alerts(at(refused('busy', [10, 0]))))).not.toContain('stranger');
  });

  it('of a signature are forgotten once the key has been replaced', () => {
    expect(kinds(at(refused('signature_mismatch', [1, 9])))).toEqual(['requests_refused']);
    expect(kinds(at(refused('signature_mismatch', [1, 11])))).toEqual([]);
    expect(kinds(at(refused('body_too_large', [1, 11])))).toEqual(['requests_refused']);
  });
});

describe('a target', () => {
  it.each([
    ['two failures', ['retrying', 'retrying 2'], false],
    ['failures between successes', ['retrying', 'retrying', 'succeeded', 'retrying'], false],
    ['three failures in a row', ['retrying', 'running', 'retrying', 'retrying'], true],
    ["one run's third failure", ['succeeded', 'retrying 3'], true],
    ['a run that failed for good, even if a success follows at once', ['failed', 'succeeded'], true],
  ])('after %s', (_name, attempts, failing) => {
    const given = { routine: HTTP, runs: { retrying: 1 }, attempts, agoMs: 0 };
    expect(alertKinds(given)).toEqual(failing ? ['target_failing'] : []);
  });

  it('is failing until a run succeeds, however long its retries wait', () => {
    const failing = { routine: HTTP, runs: { retrying: 1 }, attempts: ['retrying 3'], agoMs: 2 * DAY_MS };
    expect([kinds(failing), alertKinds(failing)]).toEqual([['target_failing'], ['target_failing']]);
    const mended = { ...failing, attempts: ['retrying 3', 'succeeded'] };
    expect([kinds(mended), alertKinds(mended)]).toEqual([['runs_retrying'], []]);
  });

  it('is no longer failing once its runs are cancelled', () => {
    expect(findingsOf(...world({ routine: HTTP, attempts: ['retrying 3', 'cancelled'] }))).toEqual([]);
  });
});

describe('a worker', () => {
  const stopped = { runs: { retrying: 4 }, attempts: ['retrying', 'retrying', 'retrying', 'retrying 3'] };

  it('that gives its runs back has not failed, and they wait for the next', () => {
    expect(findingsOf(...world({ ...stopped, agoMs: 0 }))).toEqual([]);
    expect([kinds(stopped), alertKinds(stopped)]).toEqual([['runs_unclaimed'], ['runs_unclaimed']]);
  });

  it('with a retry schedule fails by its reports, not by giving runs back', () => {
    const given = { routine: { target: { type: 'pull', retry_delays_s: [60] } }, runs: { retrying: 3 }, agoMs: 0 };
    expect(alertKinds({ ...given, attempts: Array(3).fill('retrying') })).toEqual(['target_failing']);
    const givenBack = { ...given, attempts: Array(3).fill('retrying 3 given_back') };
    expect([...kinds(givenBack), ...alertKinds(givenBack)]).not.toContain('target_failing');
  });

  it('with a retry schedule is missed for a run that it gave back, and for a retry that is long due', () => {
    const given = {
      routine: { target: { type: 'pull', retry_delays_s: [600] } },
      runs: { retrying: 1 },
      agoMs: 5 * MINUTE_MS,
    };
    const givenBack = ['succeeded', 'retrying 1 given_back'];
    expect(kinds({ ...given, attempts: givenBack, agoMs: 0 })).toEqual([]);
    expect(kinds({ ...given, attempts: givenBack })).toEqual(['runs_unclaimed']);
    const failed = [...givenBack, 'retrying 2'];
    expect(kinds({ ...given, attempts: failed })).toEqual(['target_failing']);
    expect(kinds({ ...given, attempts: failed, agoMs: HOUR_MS })).toEqual(['runs_unclaimed']);
  });

  it("that stops does not resolve a run's failure", () => {
    expect(alertKinds({ attempts: ['failed', ...stopped.attempts] })).toEqual(['target_failing']);
  });

  it('is missed from when one last came, or the oldest run arrived', () => {
    const backlog = { runs: { queued: 500, oldestWaitingMs: NOW_MS - DAY_MS } };
    expect(kinds({ ...backlog, attempts: ['succeeded'], agoMs: MINUTE_MS })).toEqual([]);
    const since = (given: object) => Date.parse(String(alerts(given)[0].data.since));
    expect(since({ ...backlog, attempts: ['succeeded'] })).toBe(NOW_MS - HOUR_MS);
    expect(since(backlog)).toBe(NOW_MS - DAY_MS);
  });
});
