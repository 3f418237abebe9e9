import { Injectable } from '@nestjs/common';
import type { RefusalCount, RefusalSample } from '#libs/api';
import { JetStreamClient } from '#libs/jetstream';
import { HOUR_MS, type Source, sourceKey } from '#libs/model';
import { ServiceContext } from '#libs/nest';
import { pause, Wakeup } from '#libs/runtime';

/** Core NATS, so that nothing which a stranger can cause is stored in a stream or the ledger. */
export const REFUSALS_SUBJECT = 'hookwell.refusals';

const REPORT_EVERY_MS = 500;
const MAX_COUNTS = 2000;
/** Each source and cause has this many samples in a report. Beyond that they share the spare ones. */
const SAMPLES_PER_REPORT = 3;
const SPARE_SAMPLES = 200;
/** With the samples, this keeps a message under the broker's limit of 1 MB. */
const COUNTS_PER_MESSAGE = 50;

export type WorkspaceRefusalCount = RefusalCount & { workspace_id: string };

export interface RefusalReport {
  counts: WorkspaceRefusalCount[];
}

/** Counts the requests that started nothing, and reports them now and then. A flood costs no more than a trickle. */
@Injectable()
export class RefusalCounter {
  private readonly counts = new Map<string, WorkspaceRefusalCount>();
  private readonly firstCount = new Wakeup();
  private spareSamples = SPARE_SAMPLES;

  constructor(client: JetStreamClient, context: ServiceContext) {
    context.lifetime.loop('reporting refusals', async (signal) => {
      await this.firstCount.wait(HOUR_MS, signal);
      await pause(REPORT_EVERY_MS, signal);
      const counts = [...this.counts.values()];
      this.counts.clear();
      this.spareSamples = SPARE_SAMPLES;
      while (counts.length > 0)
        client.emit(REFUSALS_SUBJECT, { counts: counts.splice(0, COUNTS_PER_MESSAGE) } satisfies RefusalReport);
    });
  }

  /** The source must be a configured one, and the cause from a closed set. */
  count(
    workspaceId: string,
    source: Source,
    cause: string,
    sample: Omit<RefusalSample, 'occurred_at'>,
    times = 1,
  ): void {
    const key = `${workspaceId} ${sourceKey(source)} ${cause}`;
    let counted = this.counts.get(key);
    if (!counted) {
      if (this.counts.size >= MAX_COUNTS) return;
      counted = {
        workspace_id: workspaceId,
        ...source,
        cause,
        count: 0,
        last_at: new Date().toISOString(),
        samples: [],
      };
      this.counts.set(key, counted);
      this.firstCount.call();
    }
    counted.count += times;
    if (counted.samples.length >= SAMPLES_PER_REPORT && this.spareSamples-- <= 0) return;
    counted.last_at = new Date().toISOString();
    counted.samples.unshift({ occurred_at: counted.last_at, ...sample });
  }
}
