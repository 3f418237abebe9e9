/**
 * Divides a limited amount among keys. A key may take more while it holds less than is free, so one alone gets about
 * half, and however many are greedy, some is left for the next.
 */
export class FairQuota {
  private readonly held = new Map<string, number>();

  constructor(private free: number) {}

  take(key: string, amount: number): boolean {
    const held = this.held.get(key) ?? 0;
    if (held >= this.free) return false;
    this.held.set(key, held + amount);
    this.free -= amount;
    return true;
  }

  heldBy(key: string): number {
    return this.held.get(key) ?? 0;
  }

  giveBack(key: string, amount: number): void {
    const held = this.held.get(key)! - amount;
    if (held > 0) this.held.set(key, held);
    else this.held.delete(key);
    this.free += amount;
  }
}
