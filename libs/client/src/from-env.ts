import { DEFAULT_WORKSPACE_ID } from '../../model/src/index.js';
import { ApiClient } from './client.js';
import { requireVariables, variableOf, type Variables } from './variables.js';

/** A client for `HOOKWELL_URL`, `HOOKWELL_TOKEN` and `HOOKWELL_WORKSPACE`, as the command line reads them. */
export function clientFromEnv(env: Variables = process.env): ApiClient {
  const { HOOKWELL_URL: url, HOOKWELL_TOKEN: token } = requireVariables(
    env,
    ['HOOKWELL_URL', 'HOOKWELL_TOKEN'],
    'The URL is the console\'s, and "hookwell tokens add NAME --role ROLE" makes a token.',
  );
  if (!/^https?:\/\//i.test(url) || !URL.canParse(url))
    throw new Error('HOOKWELL_URL must be a URL, such as http://127.0.0.1:8471.');
  if (/[^\x21-\x7e]/.test(token)) throw new Error('HOOKWELL_TOKEN has characters that no token has.');
  return new ApiClient({ url, token, workspaceId: variableOf(env, 'HOOKWELL_WORKSPACE') ?? DEFAULT_WORKSPACE_ID });
}
