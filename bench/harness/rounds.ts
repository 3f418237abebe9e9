import { type LoadOptions, sendAll } from './load.js';
import { figure, print, printTable, printUsage, progress } from './report.js';
import type { Contender, Round } from './scenario.js';
import { median, percentile } from './statistics.js';
import { divided, medianUsage, settle, sum, type Usage, watchCpuUs } from './usage.js';

export interface Measurement {
  perSecond: number;
  p50Ms: number;
  p99Ms: number;
  unavailable: number;
  cpuUsPerEvent: Usage;
}

/** Each figure's median over the rounds. */
export interface Result extends Omit<Measurement, 'unavailable'> {
  name: string;
  rounds: Measurement[];
}

export interface Plan extends Pick<LoadOptions, 'connections'> {
  rounds: number;
  events: number;
}

export async function measure(contender: Contender, round: Round, connections?: number): Promise<Measurement> {
  const cpuUs = watchCpuUs({ 'load generator': process.pid, ...contender.processes() });
  let startMs = 0;
  const onStart = (): void => void (startMs = performance.now());
  const { timesMs, unavailable } = await sendAll(contender.port, round.requests, { connections, onStart });
  await round.finished();
  const perSecond = round.events / ((performance.now() - startMs) / 1000);
  const cpuUsPerEvent = divided(cpuUs(), round.events);
  await round.check();
  return { perSecond, p50Ms: median(timesMs), p99Ms: percentile(timesMs, 99), unavailable, cpuUsPerEvent };
}

function summarise(name: string, rounds: Measurement[]): Result {
  const of = (figure: (round: Measurement) => number): number => median(rounds.map(figure));
  return {
    name,
    rounds,
    perSecond: of((round) => round.perSecond),
    p50Ms: of((round) => round.p50Ms),
    p99Ms: of((round) => round.p99Ms),
    cpuUsPerEvent: medianUsage(rounds.map((round) => round.cpuUsPerEvent)),
  };
}

/** Gives the contenders their turns, each round starting with the next of them, then prints and returns the medians. */
export async function compare<const Contenders extends readonly Contender[]>(
  contenders: Contenders,
  { rounds, events, connections }: Plan,
): Promise<{ [Index in keyof Contenders]: Result }> {
  const measured = contenders.map((): Measurement[] => []);
  for (let number = 0; number <= rounds; number++) {
    for (let turn = 0; turn < contenders.length; turn++) {
      const index = (number + turn) % contenders.length;
      const contender = contenders[index]!;
      progress(`${number === 0 ? 'warming up' : `round ${number} of ${rounds}`}: ${contender.name}`);
      const round = contender.newRound(events);
      await settle(contenders.flatMap((each) => Object.values(each.processes())));
      const measurement = await measure(contender, round, connections);
      if (number > 0) measured[index]!.push(measurement);
    }
  }
  const results = contenders.map(({ name }, index) => summarise(name, measured[index]!));
  printResults(results, events);
  return results as { [Index in keyof Contenders]: Result };
}

function printResults(results: readonly Result[], events: number): void {
  const rows = results.map(({ name, rounds, perSecond, p50Ms, p99Ms }) => {
    const rates = rounds.map((round) => round.perSecond);
    const figures = [perSecond, Math.min(...rates), Math.max(...rates), p50Ms, p99Ms];
    return [name, ...[...figures, sum(rounds.map((round) => round.unavailable))].map(figure)];
  });
  const title = `${results[0]!.rounds.length} x ${figure(events)} events`;
  printTable([[title, 'events/s', 'slowest', 'fastest', 'p50 ms', 'p99 ms', '503s'], ...rows]);
  for (const { name, cpuUsPerEvent } of results) printUsage(`CPU µs an event, ${name}`, cpuUsPerEvent);
  print('');
}
