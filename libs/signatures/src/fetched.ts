import type { Profile } from '#libs/vendors';
import { readContent } from './content.js';
import { eventsOf } from './events.js';
import { Fault, type InspectedEvent } from './inspection.js';

/** Reads an event that Hookwell fetched from a vendor's API as its webhook would be read, so both have one identity. */
export function readFetched(profile: Profile, body: Buffer): InspectedEvent[] {
  const headers = { 'content-type': 'application/json; charset=utf-8' };
  const content = readContent(profile, { method: 'POST', target: '', headers, body });
  const expectation = { profile, keys: [], notificationUrl: null, upstreamConnectionId: null, maxBodyBytes: Infinity };
  const read = content instanceof Fault ? content : eventsOf(expectation, headers, undefined, content);
  return read instanceof Fault ? [] : read.events;
}
