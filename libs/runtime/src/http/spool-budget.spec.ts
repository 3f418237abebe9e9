import { expect, it } from '@jest/globals';
import { SpoolBudget } from './spool-budget.js';

function setUp() {
  const [budget, shed] = [new SpoolBudget(100), [] as string[]];
  const upload = (name: string, sender: string, bytes: number) => {
    const key = {};
    budget.open(key, sender, () => shed.push(name));
    budget.charge(key, bytes);
    return key;
  };
  return { budget, shed, upload };
}

it('sheds from the sender who holds most, although another upload is older and larger', () => {
  const { shed, upload } = setUp();
  upload('real', 'vendor', 30);
  for (const name of ['a', 'b', 'c', 'd', 'e']) upload(name, 'stranger', 20);
  expect(shed).toEqual(['a', 'b']);
});

it('sheds a stalled upload before an older one that is still arriving from the same address', () => {
  const { budget, shed, upload } = setUp();
  const real = upload('real', 'proxy', 10);
  upload('stalled', 'proxy', 80);
  budget.charge(real, 20);
  expect(shed).toEqual(['stalled']);
});

it('never sheds a whole body, and has its room again once that is released', () => {
  const { budget, shed, upload } = setUp();
  const whole = upload('whole', 'vendor', 90);
  budget.complete(whole);
  upload('late', 'other', 20);
  budget.release(whole);
  upload('next', 'other', 100);
  expect(shed).toEqual(['late']);
});
