import type { SignInProblem } from '#libs/api';
import { sentenceOf } from '../ui/problems.js';
import { clientFor } from './client.js';
import { hasSession, signIn, signOut, storedToken } from './token.js';

const PROBLEMS: Record<SignInProblem, string> = {
  denied: 'The identity provider did not let you in.',
  not_member: 'You are not a member of any workspace. Ask an admin to add your email or one of your groups.',
  provider: "The sign-in could not be completed with the identity provider. The server's log says why.",
  stale: 'That sign-in took too long, or was started in another browser. Sign in again.',
  unavailable: 'Hookwell could not start your session just now. Sign in again.',
  unverified: 'The identity provider has not verified your email.',
};

/** Takes `#name=value` out of the address, so that the browser's history does not keep it. */
export function takeFragment(name: string): string | undefined {
  if (!location.hash.startsWith(`#${name}=`)) return undefined;
  const value = location.hash.slice(`#${name}=`.length);
  history.replaceState(null, '', location.pathname + location.search);
  return value;
}

/** Signs out here, and ends a person's session at the server too. */
export async function leave(): Promise<void> {
  if (hasSession())
    await clientFor(storedToken()!)
      .call('endSession', {})
      .catch(() => undefined);
  signOut();
}

/** The code in a sign-in link, or in its fragment alone. */
export function codeIn(link: string): string | undefined {
  return /#code=(\S*)$/.exec(link)?.[1];
}

export async function tokenFor(code: string): Promise<string> {
  return (await clientFor('').call('signIn', { body: { code } })).token;
}

/** A link that was used already is no news to someone who is signed in. */
export async function signInByLink(): Promise<void> {
  const problem = takeFragment('problem');
  // Any site can link here, so a problem signs nobody out.
  if (problem && Object.hasOwn(PROBLEMS, problem) && !storedToken()) signOut(PROBLEMS[problem as SignInProblem]);
  const code = takeFragment('code');
  if (code === undefined) return;
  try {
    signIn(await tokenFor(code));
  } catch (error) {
    if (!storedToken()) signOut(sentenceOf(error));
  }
}
