import { addressProblem, literalAddressOf, type Network, resolveHost, targetUrlProblem, within } from '#libs/runtime';
import { fieldsOf, type GivenTarget, givenProblem, settingsOf } from '#libs/targets';

const RESOLVE_TIMEOUT_MS = 2000;

export type Resolve = (hostname: string) => Promise<string[]>;

/** A name that does not resolve in time has no addresses. Dispatch checks again whenever it connects. */
export const resolveBriefly: Resolve = async (hostname) => {
  const found = await within(
    RESOLVE_TIMEOUT_MS,
    resolveHost(hostname).catch(() => []),
  );
  return (found ?? []).map(({ address }) => address);
};

async function urlProblem(
  url: string,
  allowed: readonly Network[] | undefined,
  resolve: Resolve,
): Promise<string | undefined> {
  const inText = targetUrlProblem(url, allowed);
  if (inText) return inText;
  const parsed = new URL(url);
  const addresses = literalAddressOf(parsed) ? [] : await resolve(parsed.hostname);
  // `localhost` is both 127.0.0.1 and ::1, and one allowed address is enough to deliver to.
  const problems = addresses.map((address) => addressProblem(address, allowed));
  return problems.every(Boolean) ? problems[0] : undefined;
}

/** What is wrong with a target whatever is stored: by its kind's own rules, or with an address that it names. */
export async function targetProblem(
  given: GivenTarget,
  allowed: readonly Network[] | undefined,
  resolve: Resolve,
): Promise<string | undefined> {
  const ofKind = givenProblem(given);
  if (ofKind) return ofKind;
  for (const [name, { input }] of settingsOf(given.type)) {
    const value = fieldsOf(given)[name];
    if (typeof value !== 'string') continue;
    if (value.trim() === '') return `target.${name}: it is blank`;
    const problem = input.type === 'url' && (await urlProblem(value, allowed, resolve));
    if (problem) return `target.${name}: ${problem}`;
  }
  return undefined;
}
