import { notificationUrlProblem } from '#libs/api/documents';
import type { Profile } from '#libs/vendors';
import { CliError, EXIT } from '../shared/failure.js';
import { ask } from '../shared/input.js';
import { registered } from './questions.js';

async function askFor(question: string, option: string): Promise<string> {
  if (process.stdin.isTTY) return ask(`${question}: `);
  throw new CliError(`Give ${option}. ${question}.`, EXIT.usage);
}

/** Where the vendor reaches the gateway, without a final slash. */
export async function publicUrlFor(
  profile: Profile,
  gatewayUrl: string | null,
  given: string | undefined,
): Promise<string> {
  const own = given === undefined && registered(gatewayUrl);
  if (own && (!profile.signsUrl || own.startsWith('https:'))) return own;
  const question = `${profile.title} signs the URL that it posts to, and needs the gateway's public https:// address`;
  const url = (given ?? (await askFor(question, '--public-url'))).trim().replace(/\/+$/, '');
  const problem = notificationUrlProblem(url);
  if (problem) throw new CliError(problem.replace('notification_url', 'The public URL'), EXIT.usage);
  return url;
}

export async function upstreamIdFor(profile: Profile, given: string | undefined): Promise<string | undefined> {
  if (given !== undefined || !profile.broker) return given;
  return askFor(`${profile.title} names a connection in each event, and Hookwell needs its id`, '--upstream-id');
}
