// Filters count their work, so that a server can give up on a costly event at once and match it on another thread.
// A step is one instruction of a regular expression on one character: about 10 ns at worst.

const EXHAUSTED = new Error('the filters need more steps than they were given');

let stepsLeft = Infinity;

/** Called before the work is done. */
export function spend(steps: number): void {
  if ((stepsLeft -= steps) < 0) throw EXHAUSTED;
}

/** What `work` gives, or undefined if the filters that it runs could take more than `steps`. */
export function withinSteps<Result>(steps: number, work: () => Result): Result | undefined {
  const before = stepsLeft;
  stepsLeft = steps;
  try {
    return work();
  } catch (error) {
    if (error === EXHAUSTED) return undefined;
    throw error;
  } finally {
    stepsLeft = before;
  }
}
