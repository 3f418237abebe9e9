import { type CatchUp, type CatchUpResult, type CatchUpVendor } from '../../api/src/index.js';

export function catchUpInWords({ hook, event_types, api_url }: CatchUp): string {
  return (hook ?? event_types?.join(', ') ?? 'the types that it has received') + (api_url ? `, at ${api_url}` : '');
}

export function caughtUpInWords({ counted }: CatchUpVendor, { count, unfinished }: CatchUpResult): string {
  const events = `${count} event${count === 1 ? ' was' : 's were'} ${counted}`;
  if (unfinished) return `So far ${events}. It goes on in the background.`;
  return count > 0 ? `${events}.` : `Nothing had to be ${counted}.`;
}
