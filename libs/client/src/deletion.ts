import { type Orphans, orphansOf, type Routine, type SourceScope } from '../../api/src/index.js';
import type { ApiClient } from './client.js';

/** What deleting a source would leave behind, to say before it is done. */
export async function readOrphans(client: ApiClient, scope: SourceScope, routines: Routine[]): Promise<Orphans> {
  return orphansOf(scope, routines, (await client.call('countHeld', {})).held);
}

/** Whole sentences, or the empty text. They quote the routines' names. */
export function orphansInWords({ routines = [], held = 0 }: Orphans): string {
  const names = routines.map(({ name }) => `"${name}"`).join(', ');
  const [fed, deliveries] = [routines.length === 1 ? 'routine' : 'routines', held === 1 ? 'delivery' : 'deliveries'];
  return [
    names && `It feeds ${routines.length} ${fed}, which will stay and get no more events: ${names}.`,
    held > 0 && `It holds ${held} ${deliveries}, which can still be released or discarded.`,
  ]
    .filter(Boolean)
    .join(' ');
}
