import { setMaxListeners } from 'node:events';
import type { NewRoutine } from '#libs/api/documents';
import type { Scope } from '../../../bench/harness/scope.js';
import type { Random } from '../random.js';
import type { System } from '../system/system.js';
import { Administrator } from './administrator.js';
import { Reader } from './reader.js';
import { Senders } from './senders.js';
import { Source } from './source.js';
import { Subscriber } from './subscriber.js';
import { Target } from './target.js';

/** The one key whose events also go to the routine that takes a run at a time. */
export const SERIAL_KEY = 0;

/** Everyone who uses the system while faults strike it, and what each has seen. */
export class Traffic {
  readonly senders: Senders;
  readonly administrator: Administrator;
  readonly reader: Reader;
  readonly audit: Subscriber;
  readonly runs: Subscriber;
  readonly targets: Record<'keyed' | 'serial', Target>;
  readonly routineIds = { stream: '', keyed: '', serial: '' };
  private readonly ended = new AbortController();

  private constructor(
    system: System,
    readonly source: Source,
    subscriberId: string,
    random: Random,
  ) {
    const { workspaceId } = source;
    setMaxListeners(0, this.ended.signal);
    this.senders = new Senders(source, system.of('ingest'), random.about('senders'), this.ended.signal);
    this.administrator = new Administrator(system, source, random.about('administrator'));
    this.reader = new Reader(system, workspaceId, random.about('reader'));
    this.audit = new Subscriber(system.nats, 'HOOKWELL_AUDIT', 'outsider', `hookwell.audit.${workspaceId}.>`);
    this.runs = new Subscriber(system.nats, 'HOOKWELL_RUNS', subscriberId);
    this.targets = { keyed: new Target(random.about('keyed')), serial: new Target(random.about('serial')) };
  }

  static async start(scope: Scope, system: System, random: Random): Promise<Traffic> {
    const source = await Source.make(system, 'ws_chaos');
    const api = system.api(system.live('subscriptions')[0]!, source.workspaceId);
    const { subscriber_id } = await api.call('createSubscriber', { body: { name: 'chaos' } });
    const traffic = new Traffic(system, source, subscriber_id, random);
    const { targets, routineIds, ended } = traffic;
    scope.defer(() => ended.abort());
    const routine = async (name: keyof typeof routineIds, more: Partial<NewRoutine>): Promise<void> => {
      const body = Object.assign({ name, trigger: { type: 'subscription' as const, ...source.subscribed.at } }, more);
      routineIds[name] = (await api.call('createRoutine', { body })).routine_id;
    };
    const http = async (target: Target): Promise<NewRoutine['target']> => {
      scope.defer(() => target.close());
      return { type: 'http', url: await target.open(), retry_delays_s: [0.05, 0.1, 0.2, 0.5, 1, 1, 1, 1] };
    };
    await routine('stream', {});
    await routine('keyed', { target: await http(targets.keyed), order_by: '/key' });
    const filters = [{ pointer: '/key', value: `key-${SERIAL_KEY}` }];
    await routine('serial', { target: await http(targets.serial), concurrency: 1, filters });
    for (const subscriber of [traffic.audit, traffic.runs]) void subscriber.run(ended.signal);
    return traffic;
  }

  /** Keeps senders, the administrator and the reader busy for as long as `work` takes. */
  async during<Result>(perSecond: number, work: () => Promise<Result>): Promise<Result> {
    const done = new AbortController();
    const { senders, administrator, reader } = this;
    const busy = [senders.flow(perSecond, done.signal), administrator.run(done.signal), reader.run(done.signal)];
    const result = await work().finally(() => done.abort());
    await Promise.all(busy);
    return result;
  }
}
