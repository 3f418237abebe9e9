import { Option } from 'commander';
import { DEFAULT_WORKSPACE_ID, WORKSPACE_ID } from '#libs/model';
import { baseUrl, readSettings } from '#libs/runtime';
import { CliError, EXIT } from './failure.js';
import { type LocalFile, localFilePath, readLocalFile } from './local-file.js';
import { readLoginFile } from './login-file.js';
import { commandName } from './output.js';

export interface TargetOptions {
  workspace?: string;
}

/** The installation that a command talks to. */
export interface Target {
  url: string;
  token: string;
  workspaceId: string;
  /** Present when it is the one that `up` runs from this machine's data folder. */
  local?: LocalFile;
  /** The token is a session of `hookwell login`. */
  isSession?: boolean;
}

export function workspaceOption(): Option {
  return new Option('--workspace <id>', `the workspace (default: HOOKWELL_WORKSPACE, else ${DEFAULT_WORKSPACE_ID})`);
}

export function workspaceOf(options: TargetOptions, env = process.env, saved?: { workspace_id: string }): string {
  const id = options.workspace ?? (env.HOOKWELL_WORKSPACE?.trim() || saved?.workspace_id) ?? DEFAULT_WORKSPACE_ID;
  if (WORKSPACE_ID.test(id)) return id;
  throw new CliError('A workspace id is "ws_" and 1 to 64 letters, digits, "_" or "-".', EXIT.usage);
}

function sameListener(a: string, b: string): boolean {
  const [first, second] = [a, b].map((url) => url.replace('//localhost:', '//127.0.0.1:'));
  return first === second;
}

/** The environment first, then `login.json`, then `local.json`. A saved token goes to no other server, and into no run. */
export function resolveTarget(options: TargetOptions, env = process.env): Target {
  const givenUrl = env.HOOKWELL_URL?.trim() ? baseUrl.read(env.HOOKWELL_URL.trim()) : null;
  if (givenUrl === undefined) throw new CliError(`HOOKWELL_URL must be ${baseUrl.expected}.`, EXIT.usage);
  const { dataDir } = readSettings(env);
  const login = env.HOOKWELL_RUN_ID || env.HOOKWELL_TOKEN?.trim() ? undefined : readLoginFile(dataDir);
  if (login && sameListener(givenUrl ?? login.api_url, login.api_url))
    return { url: login.api_url, token: login.token, workspaceId: workspaceOf(options, env, login), isSession: true };
  const found = env.HOOKWELL_RUN_ID ? undefined : readLocalFile(dataDir);
  const local = found && (!givenUrl || sameListener(givenUrl, found.api_url)) ? found : undefined;

  const url = givenUrl ?? local?.api_url;
  const token = env.HOOKWELL_TOKEN?.trim() || local?.token;
  if (url && token) {
    if (/[^\x21-\x7e]/.test(token)) throw new CliError('HOOKWELL_TOKEN has characters that no token has.', EXIT.usage);
    return { url, token, workspaceId: workspaceOf(options, env, local), local };
  }
  if (env.HOOKWELL_RUN_ID) {
    throw new CliError('Inside a run, local.json is not used. Set HOOKWELL_URL and HOOKWELL_TOKEN.', EXIT.usage);
  }
  if (url) throw new CliError(`Set HOOKWELL_TOKEN to a token for ${url}, or run "${commandName()} login".`, EXIT.usage);
  throw new CliError(
    `Hookwell is not running here: there is no ${localFilePath(dataDir)}.\n` +
      `Start it with "${commandName()} up", or set HOOKWELL_URL and HOOKWELL_TOKEN.`,
    EXIT.unreachable,
  );
}
