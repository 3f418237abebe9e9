import { expect, it } from '@jest/globals';
import { Uploads } from './uploads.js';

it('sheds the oldest unfinished uploads to make room, and none that has ended', () => {
  const uploads = new Uploads(100_000);
  const shed: string[] = [];
  const [ended, oldest, older, newest] = ['ended', 'oldest', 'older', 'newest'].map((name) => () => shed.push(name));
  uploads.charge(ended, 90_000);
  uploads.release(ended);
  for (const upload of [oldest, older, oldest]) uploads.charge(upload, 30_000);
  expect(shed).toEqual([]);

  uploads.charge(newest, 60_000);

  expect(shed).toEqual(['oldest']);
});

it('charges a body that comes a byte at a time for its chunks', () => {
  const uploads = new Uploads(100_000);
  let isShed = false;
  const shed = () => (isShed = true);
  for (let bytes = 0; bytes < 1000; bytes++) uploads.charge(shed, 1);
  expect(isShed).toBe(true);
});
