import { chmodSync, existsSync, mkdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { type Command, InvalidArgumentError } from 'commander';
import { SetupError } from '#libs/model';
import {
  databaseRoles,
  formatNatsUser,
  natsLogin,
  natsUsers,
  passwordFor,
  readSettings,
  SERVICE_ACCOUNTS,
  SERVICES,
  serviceUrls,
  SETTINGS,
  withLogin,
} from '#libs/runtime';
import { writePrivateFile } from '../servers/index.js';
import { note } from '../shared/output.js';
import { ensureSeed } from '../up/accounts.js';
import { ensureKek, ensureLedgerKey, ensureOperatorToken } from '../up/data-folder.js';

interface Options {
  natsUrl: string;
  databaseUrl: string;
  readable?: boolean;
}

/** By folder and name. */
type Files = Record<string, Record<string, string | undefined>>;

function serverUrl(key: 'natsUrl' | 'databaseUrl'): (text: string) => string {
  const { format } = SETTINGS[key];
  return (text) => {
    if (format.read(text) && text.split(',').every((url) => URL.parse(url)?.host)) return text;
    throw new InvalidArgumentError(`It must be ${format.expected}, with a host.`);
  };
}

/** Everything else follows from what `admin` holds, so that running this again changes no secret. */
async function filesOf(dir: string, servers: Options): Promise<Files> {
  const dataDir = join(dir, 'admin');
  if (!existsSync(join(dataDir, 'accounts.seed')) && SERVICES.some((name) => existsSync(join(dir, name, 'nats-url'))))
    throw new SetupError(`${dataDir} is missing its files, and new ones would replace the KEK. Restore them.`);
  mkdirSync(dataDir, { recursive: true, mode: 0o700 });
  const settings = readSettings({ [SETTINGS.dataDir.name]: dataDir });
  await ensureKek(settings);
  await ensureLedgerKey(settings);
  const [operatorToken, seed] = [ensureOperatorToken(settings), ensureSeed(dataDir)];

  const files: Files = {};
  for (const service of SERVICES) {
    const { natsUrl, databaseUrl } = serviceUrls(seed, service, servers);
    files[service] = { 'nats-url': natsUrl, 'database-url': databaseUrl };
    if (SERVICE_ACCOUNTS[service].plane === 'data')
      files[service]['kek.private.pem'] = readFileSync(settings.kekPrivateFile, 'utf8');
  }
  const publicKek = readFileSync(settings.kekPublicFile, 'utf8');
  const users = Object.entries(natsUsers(seed)).map(([name, user]) => `${name.toUpperCase()}: ${formatNatsUser(user)}`);
  // nats-server parses a variable's text, and would take one that starts with digits for a number.
  const routePassword = `route${passwordFor(seed, 'nats routes')}`;
  return {
    ...files,
    evidence: { ...files.evidence, 'ledger.private.pem': readFileSync(settings.ledgerKeyFile, 'utf8') },
    subscriptions: { ...files.subscriptions, 'kek.public.pem': publicKek, 'operator.token': operatorToken },
    nats: { 'users.conf': users.join('\n'), 'route-password': routePassword },
    postgres: { 'roles.sql': databaseRoles(seed), password: passwordFor(seed, 'postgres superuser') },
    admin: { 'nats-url': withLogin(servers.natsUrl, natsLogin(seed, 'admin')) },
  };
}

async function writeSecrets(given: string, options: Options): Promise<void> {
  const dir = resolve(given);
  for (const [folder, files] of Object.entries(await filesOf(dir, options))) {
    const readable = options.readable && folder !== 'admin';
    mkdirSync(join(dir, folder), { recursive: true });
    chmodSync(join(dir, folder), readable ? 0o755 : 0o700);
    for (const [name, text] of Object.entries(files)) {
      if (text === undefined) continue;
      writePrivateFile(join(dir, folder, name), text);
      if (readable) chmodSync(join(dir, folder, name), 0o644);
    }
  }
  note(`Wrote a folder for each service and server in ${dir}. Back up ${join(dir, 'admin')}.`);
}

export function define(command: Command): void {
  command
    .description(
      "Write a folder for each service with its keys and its own servers' URLs, and for each server the users " +
        'or roles to match. Run again, it keeps every secret. It contacts no server.',
    )
    .argument('<dir>')
    .requiredOption('--nats-url <url>', 'where the services reach NATS, without credentials', serverUrl('natsUrl'))
    .requiredOption('--database-url <url>', 'where they reach PostgreSQL, likewise', serverUrl('databaseUrl'))
    .option('--readable', 'let every user read the files, for volumes that are each mounted in one container')
    .action(writeSecrets);
}
