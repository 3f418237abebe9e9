import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from './cli.js';

/** The blocks of shell commands on a page, in order. */
export function shellBlocksOf(page: string): string[] {
  return [...readFileSync(join(ROOT, page), 'utf8').matchAll(/```sh\n(.*?)\n *```/gs)].map(([, block]) => block);
}
