import { spawnSync } from 'node:child_process';
import { realpathSync } from 'node:fs';
import { join } from 'node:path';
import { SetupError } from '#libs/model';
import { entriesOf } from './files.js';
import {
  type Account,
  findProgram,
  installedCopies,
  type OnProgress,
  type Program,
  type ProgramSpec,
} from './programs.js';

/** PostgreSQL refuses to run as root, so root lends it another account. Anyone else runs it as themselves. */
export function postgresAccount(): Account | undefined {
  if (process.getuid?.() !== 0) return undefined;
  for (const user of ['postgres', 'nobody']) {
    const [uid, gid] = ['-u', '-g'].map((flag) => Number(spawnSync('id', [flag, user], { encoding: 'utf8' }).stdout));
    if (uid && gid) return { uid, gid };
  }
  throw new SetupError(
    'PostgreSQL does not run as root, and there is no user "postgres" or "nobody". Run Hookwell as an ordinary user.',
  );
}

function postgresSpec(): ProgramSpec {
  return {
    name: 'postgres',
    minVersion: '14',
    packages: { apt: 'postgresql', conda: 'postgresql>=14', brew: 'postgresql@17' },
    extraDirs: (root) =>
      [
        ...entriesOf(join(root, 'usr/lib/postgresql')),
        ...entriesOf(join(root, 'usr'), /^pgsql-/),
        ...entriesOf(join(root, 'Applications/Postgres.app/Contents/Versions')),
        join(root, 'usr/local/pgsql'),
      ].map((prefix) => join(prefix, 'bin')),
    account: postgresAccount(),
    alternative: 'Or set HOOKWELL_DATABASE_URL to a PostgreSQL server.',
  };
}

/** The `postgres` program. `initdb` and PostgreSQL's other tools are in the same folder. */
export async function findPostgres(onProgress?: OnProgress): Promise<Program> {
  return besideItsTools(await findProgram(postgresSpec(), onProgress));
}

/** Only the major version that made a data folder can open it. */
export async function findPostgresFor(dataDir: string, major: string, onProgress?: OnProgress): Promise<Program> {
  const fits = (copy: Program): boolean => copy.version.startsWith(`${major}.`);
  for await (const copy of installedCopies(postgresSpec())) if (fits(copy)) return besideItsTools(copy);
  const other = await findPostgres(onProgress);
  if (fits(other)) return other;
  throw new SetupError(
    `${dataDir} was made by PostgreSQL ${major}, and this machine has ${other.version}. Nothing was changed.\n` +
      `Install PostgreSQL ${major} beside it (apt: postgresql-${major}, Homebrew: postgresql@${major}, conda-forge: ` +
      `postgresql=${major}) with its bin folder on the PATH, and start again. To move to a newer version after that, ` +
      `run "hookwell backup FOLDER", then "hookwell restore FOLDER" with an empty HOOKWELL_DATA_DIR and the newer ` +
      `version first on the PATH.`,
  );
}

function besideItsTools(program: Program): Program {
  return { ...program, path: realpathSync(program.path) };
}
