import type { MouseEvent } from 'react';

/** Two clicks or key presses this close together are meant as one. It is most systems' default for a double click. */
export const DOUBLE_PRESS_MS = 500;

/** For `onClickCapture`. The second click of a double click lands on whichever button the first has put there. */
export function ignoreSecondClick(event: MouseEvent): void {
  if (event.detail < 2 || !(event.target as Element).closest('button')) return;
  event.preventDefault();
  event.stopPropagation();
}
