// Keeps the user from leaving by accident. An element says what would be lost by one of two attributes:
// `data-unsaved` for what was typed or is shown only once, and `data-pending` for a request that awaits its answer.
import { toast } from './toasts.js';

let ask: (leave: () => void) => void = (leave) => leave();

/** For the one component that puts the question. */
export function askWith(asker: typeof ask): void {
  ask = asker;
}

export function hasUnsaved(within: ParentNode = document): boolean {
  return within.querySelector('[data-unsaved], [data-pending]') !== null;
}

/** Calls `leave` at once if that loses nothing, and otherwise only if the user agrees. */
export function confirmLeaving(leave: () => void, within: ParentNode = document): void {
  if (within.querySelector('[data-pending]')) toast('Wait for the answer: the request cannot be taken back.', true);
  else if (hasUnsaved(within)) ask(leave);
  else leave();
}
