import { defineProfile, type Profile } from './profile.js';
import { AI } from './profiles/ai.js';
import { BANKING } from './profiles/banking.js';
import { BILLING } from './profiles/billing.js';
import { BROKERS } from './profiles/brokers.js';
import { BUSINESS } from './profiles/business.js';
import { CHAT } from './profiles/chat.js';
import { CLOUD } from './profiles/cloud.js';
import { CODE_HOSTS } from './profiles/code-hosts.js';
import { COMMERCE } from './profiles/commerce.js';
import { COMMUNICATIONS } from './profiles/communications.js';
import { CONTENT } from './profiles/content.js';
import { CUSTOMERS } from './profiles/customers.js';
import { DEVELOPER_TOOLS } from './profiles/developer-tools.js';
import { EMAIL } from './profiles/email.js';
import { GENERIC } from './profiles/generic.js';
import { IDENTITY } from './profiles/identity.js';
import { LOGISTICS } from './profiles/logistics.js';
import { MESSAGING } from './profiles/messaging.js';
import { OPERATIONS } from './profiles/operations.js';
import { PAYMENTS } from './profiles/payments.js';
import { PUBLISHING } from './profiles/publishing.js';
import { SOCIAL } from './profiles/social.js';
import { WORK } from './profiles/work.js';

/** The built-in profiles. A workspace's own senders are compiled in `custom/`. */
export const PROFILES: readonly Profile[] = [
  ...CODE_HOSTS,
  ...COMMERCE,
  ...CHAT,
  ...MESSAGING,
  ...BUSINESS,
  ...CONTENT,
  ...OPERATIONS,
  ...PAYMENTS,
  ...BANKING,
  ...BILLING,
  ...CLOUD,
  ...DEVELOPER_TOOLS,
  ...IDENTITY,
  ...EMAIL,
  ...COMMUNICATIONS,
  ...SOCIAL,
  ...WORK,
  ...CUSTOMERS,
  ...PUBLISHING,
  ...LOGISTICS,
  ...AI,
  ...BROKERS,
  ...GENERIC,
].map(defineProfile);

const BY_NAME = new Map(PROFILES.map((profile) => [profile.name, profile]));

export function findProfile(signatureProfile: string): Profile | undefined {
  return BY_NAME.get(signatureProfile);
}

function lettersOf(name: string): string {
  return name.toLowerCase().replace(/[^a-z0-9]/g, '');
}

/** By title, the profiles whose title or provider holds every word. The one that is named exactly comes first. */
export function searchProfiles(typed: string, profiles: readonly Profile[] = PROFILES): Profile[] {
  const words = typed.split(/\s+/).map(lettersOf);
  const exact = findByAnyName(typed);
  return profiles
    .filter((profile) => {
      const names = `${lettersOf(profile.title)} ${lettersOf(profile.provider)}`;
      return profile === exact || words.every((word) => names.includes(word));
    })
    .sort((a, b) => Number(b === exact) - Number(a === exact) || a.title.localeCompare(b.title, 'en'));
}

/** As a person types it: a provider, a profile's name or its title, whatever the case and punctuation. */
export function findByAnyName(typed: string): Profile | undefined {
  const letters = lettersOf(typed);
  return PROFILES.find(({ provider, name, title }) => [provider, name, title].map(lettersOf).includes(letters));
}
