import { mkdirSync, realpathSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { type Command, InvalidArgumentError } from 'commander';
import { readSettings } from '#libs/runtime';
import { readIfPresent } from '../servers/index.js';
import { serverCaddyfile } from '../service/caddyfile.js';
import { readDomain, type Server } from '../service/server.js';
import { BACKUP_TIMER, backupUnit, HIDDEN_FOLDERS, serviceUnit } from '../service/units.js';
import { CliError, EXIT } from '../shared/failure.js';
import { note, print, safe } from '../shared/output.js';
import { assertPortsDiffer } from '../up/listeners.js';

const HEADER = '# Written by "hookwell service", which replaces it at an upgrade.\n';

const NEXT =
  'Next, copy the units to /etc/systemd/system and the Caddyfile to /etc/caddy. They need a user "hookwell" whose home ' +
  'is /var/lib/hookwell. docs/tutorial.md has each step.';

function parseDomain(given: string): string {
  const domain = readDomain(given);
  if (domain) return domain;
  throw new InvalidArgumentError('It must be a host name such as hooks.example.com, for HTTPS and with no path.');
}

function writeFiles({ domain, out }: { domain: string; out: string }): void {
  const settings = readSettings();
  const { gatewayPort, apiPort, runsPort, metricsPort = 8473 } = settings;
  assertPortsDiffer({ ...settings, metricsPort });
  const server: Server = {
    domain,
    program: [process.execPath, realpathSync(join(import.meta.dirname, '../main.js'))],
    ports: { gatewayPort, apiPort, runsPort, metricsPort },
  };
  const dir = resolve(out);
  const files = Object.entries({
    'hookwell.service': serviceUnit(server),
    'hookwell-backup.service': backupUnit(server),
    'hookwell-backup.timer': BACKUP_TIMER,
    Caddyfile: serverCaddyfile(server),
  }).map(([name, text]) => ({ path: join(dir, name), text }));

  const foreign = files.find(({ path }) => readIfPresent(path)?.startsWith(HEADER) === false);
  if (foreign) throw new CliError(`${foreign.path} was not written by this command. Choose another --out.`, EXIT.usage);
  mkdirSync(dir, { recursive: true });
  for (const { path, text } of files) {
    writeFileSync(path, HEADER + text);
    print(safe(path));
  }
  for (const path of server.program.filter((each) => HIDDEN_FOLDERS.test(each)))
    note(safe(`warning: the units cannot see ${path}. Install it under /usr or /opt, and run this again from there.`));
  note(`\n${NEXT}`);
}

export function define(command: Command): void {
  command
    .description(
      'Write a systemd unit for "up", a unit and a timer for a daily backup, and a Caddyfile that serves webhooks, the ' +
        'API and the console over HTTPS. They name this copy of Hookwell and its port settings. It installs nothing.',
    )
    .requiredOption('--domain <name>', "the server's name in DNS", parseDomain)
    .requiredOption('--out <dir>', 'where to write the files')
    .action(writeFiles);
}
