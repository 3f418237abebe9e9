import type { Command } from 'commander';
import { PROFILES } from '#libs/vendors';
import { jsonOption } from '../shared/output.js';
import { type Options, printList } from '../shared/verbs.js';

export function define(command: Command): void {
  command.addOption(jsonOption()).action((options: Options) => {
    const vendors = PROFILES.map(({ provider, title, name }) => ({ provider, title, signature_profile: name }));
    vendors.sort((a, b) => a.provider.localeCompare(b.provider));
    const rows = vendors.map((vendor) => Object.values(vendor));
    printList(options, { vendors }, { headings: ['VENDOR', 'NAME', 'SIGNATURE PROFILE'], rows, empty: '' });
  });
}
