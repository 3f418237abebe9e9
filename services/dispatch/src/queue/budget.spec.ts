import { expect, it } from '@jest/globals';
import { upTo } from '#test/runs';
import { BodyAllowance, BodyBudget } from './budget.js';

const MIB = 2 ** 20;
const LARGEST = 32 * MIB;
const never = new AbortController().signal;

function borrowAll(budget: BodyBudget, workspaceId: string): number {
  return upTo(64).filter(() => budget.tryBorrow(workspaceId, LARGEST)).length;
}

it('bounds what greedy workspaces hold, and still lends to the next', () => {
  const budget = new BodyBudget();
  expect(['ws_a', 'ws_b', 'ws_c', 'ws_d'].map((id) => borrowAll(budget, id))).toEqual([4, 4, 1, 1]);
});

it('leaves a lane its own allowance when its workspace can borrow no more', () => {
  const budget = new BodyBudget();
  borrowAll(budget, 'ws_a');
  const lane = new BodyAllowance(budget, 'ws_a', MIB);
  expect([lane.tryReserve(MIB), lane.tryReserve(MIB + 1)]).toEqual([true, false]);
});

it('serves those who wait in turn, ahead of one who has just repaid, and passes over one who gave up', async () => {
  const budget = new BodyBudget();
  borrowAll(budget, 'ws_a');
  const impatient = new AbortController();
  const loans = [impatient.signal, never, never].map((signal) => budget.borrow('ws_a', LARGEST, signal));
  impatient.abort();
  budget.repay('ws_a', LARGEST);
  expect(budget.tryBorrow('ws_a', 1)).toBe(false);
  expect(await Promise.all(loans.slice(0, 2))).toEqual([false, true]);
  budget.repay('ws_a', LARGEST);
  expect(await loans[2]).toBe(true);
});

it('has everything back once an allowance has released its bodies', async () => {
  const budget = new BodyBudget();
  const lane = new BodyAllowance(budget, 'ws_a', MIB);
  await lane.reserve(LARGEST, never);
  lane.hold(20 * MIB);
  lane.trim();
  expect(lane.roomBytes).toBe(0);
  lane.release(20 * MIB);
  expect([lane.roomBytes, borrowAll(budget, 'ws_a')]).toEqual([MIB, 4]);
});
