import { expect, it } from '@jest/globals';
import { createLogger } from '../logger.js';
import { Lifetime } from './lifetime.js';

it('stops, and closes the rest, although a loop and a closer hang', async () => {
  const lifetime = new Lifetime(await createLogger('silent'));
  const hang = () => new Promise<void>(() => undefined);
  let closed = false;
  lifetime.onStop(async () => void (closed = true));
  lifetime.onStop(hang);
  lifetime.loop('hanging', hang);

  await lifetime.stop();

  expect(closed).toBe(true);
});
