import { readSettings } from '#libs/runtime';
import type { Client } from './client.js';

/** Where browsers reach the console: by the server's `HOOKWELL_API_URL`, else by this command's, else as it does itself. */
export async function consoleAddress(client: Client): Promise<string> {
  const { console_url } = await client.call('readInfo', {});
  return console_url ?? (process.env.HOOKWELL_API_URL?.trim() ? readSettings().apiUrl : client.target.url);
}
