import { join } from 'node:path';
import { readJsonFile } from './local-file.js';

/** What `hookwell login` leaves in the data folder. */
export interface LoginFile {
  api_url: string;
  workspace_id: string;
  token: string;
}

export function loginFilePath(dataDir: string): string {
  return join(dataDir, 'login.json');
}

export function readLoginFile(dataDir: string): LoginFile | undefined {
  return readJsonFile<LoginFile>(loginFilePath(dataDir), 'login');
}
