import { expect, it } from '@jest/globals';
import { receiptIdOf, runIdOf, stemFloor } from '#libs/model';
import { beyond, cursorAt, isIn, spanOf } from './selection.js';

const NOW_MS = Date.UTC(2027, 0, 1);

it("a request that goes on from a cursor has the span that was left, without the replays of the page's last event", () => {
  const [last, next] = [2, 1].map((agoMs) => stemFloor(NOW_MS - agoMs).padEnd(25, '0'));
  const runOf = (place, ordinal) => runIdOf(receiptIdOf(`evd_${place}`, ordinal));
  const resumed = spanOf({ cursor: cursorAt(`${last}w`) }, 'ASC', NOW_MS).value;
  expect(resumed).toEqual(beyond(spanOf({}, 'ASC', NOW_MS).value, `${last}w`, 'ASC'));
  const runs = [runOf(last, 0), runOf(last, 256), runOf(last, 32_767), runOf(next, 0)];
  expect(runs.filter((id) => isIn(resumed, id))).toEqual([runOf(next, 0)]);
});
