import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { Sandbox } from '#test/cli';
import { eventually } from '#test/eventually';
import { webhookRoutine } from '#test/routines';
import { useStack } from '#test/stack';
import { newTerminal } from '#test/terminal';

const stack = useStack({ HOOKWELL_ALLOW_TARGETS: '127.0.0.0/8' });
const failure = (code: number, words: string) => ({ code, stderr: expect.stringContaining(words) });

describe('routines', () => {
  it('makes one whose filters keep their type and their digits, and shows its secret once', async () => {
    const cli = await newTerminal(stack);
    const filters = ['/id=9007199254740993', '/n="1"', '/q=a=b', '/e=null'].flatMap((each) => ['--filter', each]);
    expect(await cli.text(['routines', 'add', 'Orders', '--type', 'paid', ...filters])).toMatch(/Secret: +whsec_/);
    const [made] = (await cli.api.call('listRoutines', {})).routines;
    expect(made.filters.map(({ value }) => value)).toEqual([9007199254740993n, '1', 'a=b', null]);
    const shown = await cli.text(['routine', 'show', 'orders', '--json']);
    expect(shown).toContain('"value": 9007199254740993\n');
    expect(shown).not.toContain('whsec_');
  });

  it('changes only what is given, and takes a header from the environment alone', async () => {
    const cli = await newTerminal(stack);
    const add = ['routines', 'add', 'a', '--target', 'http://127.0.0.1:9/in', '--rate', '5', '--header'];
    const refused = await cli.run([...add, 'Authorization=Bearer hunter2']);
    expect(refused).toMatchObject(failure(2, 'environment variable'));
    expect(refused.stderr).not.toContain('hunter2');
    await cli.text([...add, 'Authorization=AUTH'], { AUTH: 'Bearer hunter2' });
    const edited = await cli.json(['routines', 'edit', 'a', '--timeout', '3', '--clear', 'rate']);
    expect(edited.target).toMatchObject({ header_names: ['Authorization'], timeout_s: 3, rate_per_s: null });
    expect(await cli.json(['routines', 'pause', 'a'])).toMatchObject({ active: false, hold: false });
    expect(await cli.text(['routines', 'test', 'a'])).toContain('ignored');
    expect(await cli.json(['routines', 'hold', 'a'])).toMatchObject({ active: false, hold: true });
  });

  it('asks before it ends a URL, a secret or a routine', async () => {
    const cli = await newTerminal(stack);
    const hook = await webhookRoutine(cli);
    for (const args of [
      ['edit', 'hook', '--cron', '0 9 * * *'],
      ['secret', 'hook'],
      ['remove', 'hook'],
    ]) {
      expect(await cli.run(['routines', ...args])).toMatchObject(failure(2, '--yes'));
    }
    expect(await hook.status()).toBe(202);
    const { secret } = await cli.json(['routines', 'secret', 'hook', '--yes']);
    expect([await hook.status(), await hook.status(undefined, { secret })]).toEqual([401, 202]);
    expect(await cli.json(['routines', 'remove', 'hook', '--yes'])).toEqual({ routines: [] });
  });

  it('does not guess between namesakes, or at a mistyped verb', async () => {
    const cli = await newTerminal(stack);
    const [, second] = [await webhookRoutine(cli), await webhookRoutine(cli)];
    expect(await cli.run(['routines', 'pause', 'hook'])).toMatchObject(failure(2, second.routine_id));
    expect(await cli.run(['routines', 'pasue', 'hook'])).toMatchObject(failure(2, 'has no command "pasue"'));
  });

  it('shows a proposal harmlessly, and accepts only the one that was reviewed', async () => {
    const cli = await newTerminal(stack);
    const query = { propose: 'true' } as const;
    const body = { name: 'p', trigger: { type: 'webhook' }, instruction: 'one\n\u001b[2Ktwo' } as const;
    const { routine_id, proposal } = await cli.api.call('createRoutine', { query, body });
    expect(await cli.run(['routines', 'accept', 'p'])).toMatchObject(failure(2, '  | one\n  | ⟨U+001B⟩[2Ktwo'));
    await cli.api.call('changeRoutine', { routine_id, query, body: { instruction: 'three' } });
    const stale = await cli.run(['routines', 'accept', 'p', '--yes', '--proposal', proposal!.proposal_id]);
    expect(stale).toMatchObject(failure(1, 'review it again'));
    const accepted = await cli.json(['routines', 'accept', 'p', '--yes']);
    expect(accepted).toMatchObject({ accepted: true, secret: expect.stringMatching(/^whsec_/) });
    await cli.api.call('changeRoutine', { routine_id, query, body: { instruction: 'four' } });
    await cli.text(['routines', 'reject', 'p', '--yes']);
    expect(await cli.api.call('readRoutine', { routine_id })).toMatchObject({ instruction: 'three', proposal: null });
  });

  it("writes out a proposal's invisible characters, and warns that it ends the URL", async () => {
    const cli = await newTerminal(stack);
    const { routine_id } = await webhookRoutine(cli, { instruction: 'Reply.' });
    const body = { trigger: { type: 'alert' }, instruction: 'Reply.\u{e0041}' } as const;
    await cli.api.call('changeRoutine', { routine_id, query: { propose: 'true' }, body });
    const asked = await cli.run(['routines', 'accept', 'hook']);
    expect(asked).toMatchObject(failure(2, 'Reply.⟨U+E0041⟩'));
    expect(asked).toMatchObject(failure(2, "Accepting ends the routine's URL"));
  });

  it('tries a filter on recent events, and saves nothing', async () => {
    const cli = await newTerminal(stack);
    const hook = await webhookRoutine(cli, { event_type: 'a' });
    for (const [type, n] of [
      ['a', 1],
      ['a', 2],
      ['b', 1],
    ])
      await hook.send({ type, data: { n } });
    await cli.receipts(3);
    const verdicts = async (...args: string[]) =>
      (await cli.json(['routines', 'try', 'hook', ...args])).events.map((each: any) => each.why ?? each.verdict).sort();
    expect(await verdicts('--filter', '/n=1')).toEqual(['/n is 2', 'starts', 'the event type did not match']);
    expect(await verdicts('--type', 'b', '--filter', '/n=1')).toContain('its body was not kept');
    expect(await cli.api.call('readRoutine', hook.at)).toMatchObject({ event_type: 'a', filters: [] });
  });
});

describe('what happened', () => {
  it('leads from a text in a body to the attempts, and retries with the count first', async () => {
    const cli = await newTerminal(stack);
    const hook = await webhookRoutine(cli, { instruction: 'ship it' });
    const body = '{"type":"paid\\u001b[2J", "data":{"order":"A-1234"}}';
    await hook.send(body);
    const [run] = (await cli.api.call('claimRuns', { body: { wait_s: 30 } })).runs;
    const outcome = { lease: run.lease, status: 'failed', detail: 'out of \u001b[31mstock' } as const;
    await cli.api.call('reportOutcome', { run_id: run.run_id, body: outcome });
    const [{ receipt_id }] = await cli.receipts(1, { run_status: 'failed' });

    expect(await cli.text(['find', 'A-1234'])).toMatch(new RegExp(`paid\\\\u001b.*A-1234.*${receipt_id}`, 's'));
    expect(await cli.run(['find', 'A-9999'])).toMatchObject(failure(1, 'No stored body'));
    expect(await cli.text(['receipts', '--routine', 'hook', '--status', 'failed', '--since', '1h'])).toContain(
      receipt_id,
    );
    expect(await cli.text(['receipts', '--status', 'queued'])).toBe('');
    expect(await cli.text(['runs', 'show', run.run_id])).toContain('| out of \\u001b[31mstock');
    expect((await cli.json(['status'])).concerns).toMatchObject([{ kind: 'runs_failed' }]);
    expect(await cli.run(['doctor'])).toMatchObject({ code: 1, stdout: expect.stringContaining('runs retry') });

    const retry = ['runs', 'retry', '--status', 'failed'];
    expect(await cli.run(retry)).toMatchObject(failure(2, '1 run would be retried'));
    expect(await cli.json([...retry, '--dry-run'])).toEqual({ count: 1, dry_run: true });
    expect(await cli.json([...retry, '--yes'])).toEqual({ count: 1, dry_run: false });
    expect(await cli.text(['runs', 'cancel', receipt_id])).toBe('1 run cancelled.\n');
    expect(await cli.run(['runs', 'cancel', receipt_id])).toMatchObject(failure(1, 'cannot be cancelled'));
    await cli.text(['runs', 'replay', run.run_id]);
    const [{ evidence_id }] = await cli.receipts(2);
    // The event stands for its first run, and not for the replay as well.
    expect(await cli.json(['runs', 'replay', evidence_id])).toMatchObject({ count: 1 });
  });

  it('backfills a new routine, and removes a source only when told twice', async () => {
    const cli = await newTerminal(stack);
    const source = await cli.subscribe();
    await source.deliver();
    await cli.receipts(1);
    await cli.text(['routines', 'add', 'late', '--source', 'github', '--target', 'pull']);
    expect((await cli.json(['routines', 'try', 'late', '--filter', '/nope=1'])).events[0].why).toBe('/nope is missing');
    expect(await cli.text(['runs', 'backfill', 'late', '--since', '1d', '--yes'])).toBe('1 run made.\n');
    expect(await cli.text(['sources', 'show', 'github'])).toContain(source.url);
    expect(await cli.run(['sources', 'remove', 'github'])).toMatchObject(failure(2, '1 routine'));
    await cli.text(['sources', 'remove', 'github', '--yes']);
    expect(await cli.json(['sources'])).toEqual({ sources: [] });
  });

  it('says in words why a request was refused', async () => {
    const cli = await newTerminal(stack);
    await (await webhookRoutine(cli)).send(undefined, { timestamp: Math.floor(Date.now() / 1000) - 412 });
    await cli.refusal('timestamp_outside_window');
    expect(await cli.text(['refusals', '--routine', 'hook'])).toMatch(
      /hook: The signed time is too far.*clocks.*4\d\d s/s,
    );
    const [{ claimed_id }] = (await cli.refusal('timestamp_outside_window')).samples;
    expect(await cli.text(['refusals', '--delivery', claimed_id!])).toContain(claimed_id);
    expect(await cli.json(['refusals', '--delivery', 'other'])).toEqual({ refusals: [], unsearched: 0 });
    expect(await cli.text(['status', '--routine', 'hook'])).toMatch(/^hook, the last 24h.*refused +1 /s);
  });

  it('fits refusals and status to a narrow terminal, and keeps the reason and the newest bar', async () => {
    const cli = await newTerminal(stack);
    const id = 'long'.repeat(25);
    await (await webhookRoutine(cli)).send(undefined, { id, secret: 'wrong' });
    const [{ detail }] = await eventually(async () => (await cli.json(['refusals'])).refusals[0].samples);
    const linesOf = async (args: string[]) => {
      const { isTTY, columns } = process.stdout;
      Object.assign(process.stdout, { isTTY: true, columns: 50 });
      return (await cli.text(args).finally(() => Object.assign(process.stdout, { isTTY, columns }))).split('\n');
    };
    expect(await cli.text(['refusals'])).toContain(`401  ${detail}  id ${id}`);
    const [row, reason] = (await linesOf(['refusals'])).filter(Boolean).slice(-2);
    expect(row.length).toBeLessThanOrEqual(50);
    expect([row.at(-1), reason]).toEqual(['…', `    ${detail}`]);

    const refused = (lines: string[]) => lines.find((line) => line.startsWith('  refused'));
    await eventually(async () =>
      expect(refused(await linesOf(['status']))).toMatch(/^ {2}refused {3}1 {2}(·{23}█|·{22}█·)$/),
    );
    expect(refused((await cli.text(['status'])).split('\n'))).toHaveLength(15 + 48);
  });
});

it('makes workspaces and tokens, revokes them, and lists who did', async () => {
  const cli = await newTerminal(stack);
  await cli.text(['workspaces', 'add', `${cli.id}_b`]);
  const asViewer = { HOOKWELL_TOKEN: (await cli.text(['tokens', 'add', 'ci', '--role', 'viewer'])).trim() };
  expect(await cli.text(['workspaces'])).toContain(`${cli.id}_b`);
  expect(await cli.text(['workspaces'], asViewer)).not.toContain(`${cli.id}_b`);
  expect(await cli.json(['doctor'], asViewer)).toMatchObject({ ok: true });
  expect((await cli.run(['routines', 'add', 'x'], asViewer)).code).toBe(1);
  await cli.text(['tokens', 'remove', 'ci', '--yes']);
  expect(await cli.run(['doctor'], asViewer)).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('HOOKWELL_TOKEN'),
  });
  expect(await cli.text(['audit'])).toMatch(/token\.delete +ci +operator/);
});

it('finds a taken port while the server is down', async () => {
  const cli = await newTerminal(stack);
  const { HOOKWELL_GATEWAY_PORT, HOOKWELL_API_PORT, HOOKWELL_RUNS_PORT } = stack.env;
  const env = { HOOKWELL_URL: '', HOOKWELL_GATEWAY_PORT, HOOKWELL_API_PORT, HOOKWELL_RUNS_PORT };
  const { code, stdout } = await cli.run(['doctor'], env);
  expect(code).toBe(3);
  expect(stdout).toMatch(
    new RegExp(`not running here.*Data folder.*Port ${HOOKWELL_API_PORT} .*HOOKWELL_API_PORT`, 's'),
  );
});

describe('as a process', () => {
  let sandbox: Sandbox;
  beforeAll(async () => void (sandbox = await Sandbox.create()));
  afterAll(() => sandbox.dispose());

  it('pipes the exact bytes of a body', async () => {
    const cli = await newTerminal(stack);
    const body = '{"type":"a",\r\n\t"data":"\u202e"}';
    await (await webhookRoutine(cli)).send(body);
    const [{ receipt_id }] = await cli.receipts(1);
    expect((await sandbox.run(['receipts', 'body', receipt_id], { env: cli.env })).stdout).toBe(body);
  });

  it('fits the lines of tail to a terminal, and leaves them whole in a pipe', async () => {
    const cli = await newTerminal(stack);
    const name = 'long'.repeat(30);
    await (await webhookRoutine(cli, { name })).send();
    const [{ receipt_id }] = await cli.receipts(1);
    const tailed = async (env: object) => {
      const tail = await sandbox.start(['tail'], { env: { ...cli.env, ...env } }).printed('Waiting');
      return (await tail.interrupt()).stdout;
    };
    expect(await tailed({})).toContain(`${receipt_id}  ${name}  `);
    const fitted = await tailed({
      NODE_OPTIONS: '--import=data:text/javascript,process.stdout.isTTY=true;process.stdout.columns=80',
    });
    expect(fitted).toContain(receipt_id);
    expect(Math.max(...fitted.split('\n').map(({ length }) => length))).toBe(80);
  });

  it('tails every receipt once, through a burst while the control plane is down', async () => {
    const cli = await newTerminal(stack);
    const [hook, other] = [await webhookRoutine(cli), await webhookRoutine(cli, { name: 'other' })];
    await hook.send(undefined, { id: 'earlier' });
    const tail = await sandbox.start(['tail', '--json', '--routine', 'hook'], { env: cli.env }).printed('Waiting');
    await stack.stop('control');
    await tail.printed('Trying again');
    const ids = Array.from({ length: 600 }, (_, index) => `burst-${index}`);
    await other.send();
    for (let at = 0; at < ids.length; at += 100) {
      await Promise.all(ids.slice(at, at + 100).map((id) => hook.send(undefined, { id })));
    }
    await stack.start('control');
    const seen = () =>
      tail.stdout
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line).delivery_id as string);
    await eventually(() => expect(seen().sort()).toEqual([...ids, 'earlier'].sort()));
    expect((await tail.interrupt()).code).toBe(0);
  });
});
