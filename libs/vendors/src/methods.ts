import type { Profile } from './profile.js';

/** The method for a sample or a test event: GET only for a sender that has no other, since it carries no body. */
export function sampleMethod({ methods }: Profile): string {
  return methods.includes('POST') ? 'POST' : (methods.find((method) => method !== 'GET') ?? 'GET');
}
