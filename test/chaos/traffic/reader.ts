import type { Receipt } from '#libs/model';
import { pause } from '#libs/runtime';
import type { Random } from '../random.js';
import type { System } from '../system/system.js';

const EVERY_MS = 200;

/** Keeps listing the newest receipts, from either replica, as someone at the console would. */
export class Reader {
  readonly wentBack: string[] = [];
  private readonly revisions = new Map<string, number>();

  constructor(
    private readonly system: System,
    private readonly workspaceId: string,
    private readonly random: Random,
  ) {}

  async run(until: AbortSignal): Promise<void> {
    while (!until.aborted) {
      await this.page(100).catch(() => undefined);
      await pause(EVERY_MS, until);
    }
  }

  async has(delivery_id: string): Promise<boolean> {
    const signal = AbortSignal.timeout(2000);
    const page = await this.api().call('listReceipts', { query: { delivery_id }, signal });
    return page.receipts.length > 0;
  }

  hasSeen({ receipt_id, revision }: Receipt): boolean {
    return this.revisions.get(receipt_id) === revision;
  }

  async all(): Promise<Receipt[]> {
    const all: Receipt[] = [];
    for (let cursor: string | null | undefined; cursor !== null;) {
      const page = await this.page(500, cursor);
      all.push(...page.receipts);
      cursor = page.next_cursor;
    }
    return all;
  }

  private api(): ReturnType<System['api']> {
    return this.system.api(this.random.pick(this.system.live('receipts')), this.workspaceId);
  }

  /** One at a time, so that a later answer is a later state. */
  private async page(limit: number, cursor?: string): Promise<{ receipts: Receipt[]; next_cursor: string | null }> {
    const page = await this.api().call('listReceipts', { query: { limit, cursor }, signal: AbortSignal.timeout(5000) });
    for (const { receipt_id, revision } of page.receipts) {
      const before = this.revisions.get(receipt_id) ?? 0;
      if (revision < before) this.wentBack.push(`${receipt_id} went from revision ${before} to ${revision}`);
      this.revisions.set(receipt_id, revision);
    }
    return page;
  }
}
