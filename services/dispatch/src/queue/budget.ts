import { Injectable } from '@nestjs/common';

const WORKSPACE_BYTES = 128 * 2 ** 20;
const REPLICA_BYTES = 256 * 2 ** 20;

interface Account {
  bytes: number;
  /** In the order in which they asked. */
  waiting: Set<{ bytes: number; grant(): void }>;
}

/**
 * The memory for large bodies in flight. Each lane and each claim has a small allowance of its own, and borrows here
 * only beyond that, so small runs never wait. A workspace that has borrowed nothing is always granted its loan, so
 * slow targets in other workspaces cannot stop it. Within a workspace, borrowers take turns.
 */
@Injectable()
export class BodyBudget {
  private readonly accounts = new Map<string, Account>();
  private bytes = 0;

  /** Borrows only if that needs no wait. */
  tryBorrow(workspaceId: string, bytes: number): boolean {
    const account = this.accountOf(workspaceId);
    return account.waiting.size === 0 && this.lend(account, bytes);
  }

  /** Gives false, and borrows nothing, if the signal aborts first. */
  async borrow(workspaceId: string, bytes: number, signal: AbortSignal): Promise<boolean> {
    if (signal.aborted) return false;
    if (this.tryBorrow(workspaceId, bytes)) return true;
    const { waiting } = this.accountOf(workspaceId);
    return new Promise((resolve) => {
      const giveUp = (): void => {
        waiting.delete(borrower);
        resolve(false);
        this.serve();
      };
      const grant = (): void => {
        signal.removeEventListener('abort', giveUp);
        resolve(true);
      };
      const borrower = { bytes, grant };
      waiting.add(borrower);
      signal.addEventListener('abort', giveUp, { once: true });
    });
  }

  repay(workspaceId: string, bytes: number): void {
    if (bytes === 0) return;
    this.accountOf(workspaceId).bytes -= bytes;
    this.bytes -= bytes;
    this.serve();
  }

  private accountOf(workspaceId: string): Account {
    if (!this.accounts.has(workspaceId)) this.accounts.set(workspaceId, { bytes: 0, waiting: new Set() });
    return this.accounts.get(workspaceId)!;
  }

  private lend(account: Account, bytes: number): boolean {
    const fits = account.bytes + bytes <= WORKSPACE_BYTES && this.bytes + bytes <= REPLICA_BYTES;
    if (!fits && account.bytes > 0) return false;
    account.bytes += bytes;
    this.bytes += bytes;
    return true;
  }

  private serve(): void {
    for (const [workspaceId, account] of this.accounts) {
      for (const borrower of account.waiting) {
        if (!this.lend(account, borrower.bytes)) break;
        account.waiting.delete(borrower);
        borrower.grant();
      }
      if (account.bytes === 0) this.accounts.delete(workspaceId);
    }
  }
}

/** The bodies that one lane or one claim has in memory: its own allowance, and what it has borrowed. */
export class BodyAllowance {
  heldBytes = 0;
  private borrowedBytes = 0;

  constructor(
    private readonly budget: BodyBudget,
    private readonly workspaceId: string,
    private readonly ownBytes: number,
  ) {}

  get roomBytes(): number {
    return this.ownBytes + this.borrowedBytes - this.heldBytes;
  }

  /** Makes this much room, if that needs no wait. */
  tryReserve(bytes: number): boolean {
    const lacking = bytes - this.roomBytes;
    if (lacking <= 0) return true;
    if (!this.budget.tryBorrow(this.workspaceId, lacking)) return false;
    this.borrowedBytes += lacking;
    return true;
  }

  /** Makes this much room, unless the signal aborts first. */
  async reserve(bytes: number, signal: AbortSignal): Promise<void> {
    const lacking = bytes - this.roomBytes;
    if (lacking > 0 && (await this.budget.borrow(this.workspaceId, lacking, signal))) this.borrowedBytes += lacking;
  }

  hold(bytes: number): void {
    this.heldBytes += bytes;
  }

  /** Repays no more than it frees, so room that was reserved stays. */
  release(bytes: number): void {
    this.heldBytes -= bytes;
    this.repay(bytes);
  }

  /** Repays the room that was reserved and is not used. */
  trim(): void {
    this.repay(this.roomBytes);
  }

  private repay(atMostBytes: number): void {
    const bytes = Math.max(Math.min(atMostBytes, this.borrowedBytes), 0);
    this.borrowedBytes -= bytes;
    this.budget.repay(this.workspaceId, bytes);
  }
}
