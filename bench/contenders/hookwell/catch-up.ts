import { figure, print, printGoal, printUsage, progress } from '../../harness/report.js';
import { compare } from '../../harness/rounds.js';
import type { Options } from '../../harness/options.js';
import type { Contender, Round } from '../../harness/scenario.js';
import { median } from '../../harness/statistics.js';
import { divided, medianUsage, settle, type Usage, watchCpuUs } from '../../harness/usage.js';
import type { Installation } from './installation.js';

/** A backlog is this many ordinary rounds, so that working it off at the goal's rate takes as long as one. */
const BACKLOG_ROUNDS = 3;

/** Breaks something, has the round sent while it is broken, and mends it. The clock starts when it resolves. */
export type Outage = (round: Round) => Promise<void>;

async function projected({ database }: Installation): Promise<string> {
  return (await database.query<{ sum: string }>('SELECT sum(position) FROM receipts.positions')).rows[0]!.sum;
}

/** Measures the ordinary rate, then how fast a backlog is worked off after each of several outages. */
export async function timeCatchingUp(
  hookwell: Installation,
  contender: Contender,
  { rounds, events = 16_000 }: Options,
  outage: Outage,
): Promise<void> {
  const [ingest] = await compare([contender], { rounds, events });
  const measured: { perSecond: number; delayMs: number; cpuUs: Usage }[] = [];
  for (let number = 1; number <= rounds; number++) {
    progress(`outage ${number} of ${rounds}`);
    const round = contender.newRound(BACKLOG_ROUNDS * events);
    await settle(Object.values(contender.processes()));
    const before = await projected(hookwell);
    await outage(round);
    const startMs = performance.now();
    const cpuUs = watchCpuUs(contender.processes());
    await hookwell.up.until('receipts come again', async () => (await projected(hookwell)) !== before);
    const delayMs = performance.now() - startMs;
    await round.finished();
    const perSecond = round.events / ((performance.now() - startMs) / 1000);
    measured.push({ perSecond, delayMs, cpuUs: divided(cpuUs(), round.events) });
    await round.check();
  }

  const perSecond = median(measured.map((each) => each.perSecond));
  const delayMs = median(measured.map((each) => each.delayMs));
  print(
    `  A backlog of ${figure(BACKLOG_ROUNDS * events)} went at ${figure(perSecond)} events/s, ` +
      `counting the ${figure(delayMs)} ms until its first receipts.`,
  );
  printUsage('CPU µs an event, catching up', medianUsage(measured.map((each) => each.cpuUs)));
  printGoal('catching up against the ingest rate', perSecond / ingest.perSecond, { atLeast: 3 });
}
