// The entry point of a matching thread. It answers each job with the matches of each of its events.
import { parentPort } from 'node:worker_threads';
import { match } from '#libs/model';
import type { Job } from './threads.js';

parentPort!.on('message', ({ routines, events }: Job) => {
  parentPort!.postMessage(events.map((event) => routines.map((routine) => match(routine, event))));
});
