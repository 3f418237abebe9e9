import type { Command } from 'commander';
import { searchProfiles } from '#libs/vendors';
import { commandName, jsonOption } from '../shared/output.js';
import { type Options, printList } from '../shared/verbs.js';

export function define(command: Command): void {
  command
    .argument('[words...]', 'list only the vendors whose name holds each of these')
    .addOption(jsonOption())
    .action((words: string[], options: Options) => {
      const vendors = searchProfiles(words.join(' ')).map(({ provider, title, name }) => ({
        provider,
        title,
        signature_profile: name,
      }));
      if (words.length === 0) vendors.sort((a, b) => a.provider.localeCompare(b.provider));
      const rows = vendors.map((vendor) => Object.values(vendor));
      printList(
        options,
        { vendors },
        {
          headings: ['VENDOR', 'NAME', 'SIGNATURE PROFILE'],
          rows,
          empty: `No vendor has that name. To define your own, see "${commandName()} senders --help".`,
        },
      );
    });
}
