import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { CliError } from './failure.js';

/** What `up` leaves in the data folder, once it is ready, for the programs on this machine. */
export interface LocalFile {
  gateway_url: string;
  api_url: string;
  runs_url: string;
  metrics_url: string;
  nats_url: string;
  workspace_id: string;
  token: string;
}

export function localFilePath(dataDir: string): string {
  return join(dataDir, 'local.json');
}

export function readLocalFile(dataDir: string): LocalFile | undefined {
  return readJsonFile<LocalFile>(localFilePath(dataDir), 'up');
}

/** Undefined if it does not exist. `writer` is the command that makes it. */
export function readJsonFile<Content>(path: string, writer: string): Content | undefined {
  try {
    return JSON.parse(readFileSync(path, 'utf8')) as Content;
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === 'ENOENT') return undefined;
    // A parser's message would quote the file, token and all.
    throw new CliError(`${path} cannot be read (${code ?? 'it is not JSON'}). "hookwell ${writer}" writes it afresh.`);
  }
}
