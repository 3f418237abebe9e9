import type { Scheme } from '#libs/vendors';
import { type Expectation, Fault } from './inspection.js';
import { firstText, type Message, nameOf } from './places.js';

/** The keys whose account the message names. A vendor's signature for any other account proves nothing here. */
export function keysOfAccount(
  { account: rule }: Scheme,
  keys: Expectation['keys'],
  message: Message,
): Expectation['keys'] | Fault {
  if (!rule?.at) return keys;
  const named = firstText(message, rule.at);
  const namedEnvironment = firstText(message, rule.environment?.at)?.toLowerCase();
  const own = keys.filter(({ key }) => {
    const { account, environment = rule.environment?.usual } = key.account!();
    if (namedEnvironment !== undefined && namedEnvironment !== environment?.toLowerCase()) return false;
    return account?.split(',').some((each) => each.trim() === named);
  });
  if (own.length > 0 || keys.length === 0) return own;
  if (keys.every(({ key }) => key.account!().account === undefined))
    return new Fault('other_account', `this source's key names no account yet; rotate it to ${rule.words}`);
  const what = nameOf(rule.at[0]) + (rule.environment ? ' or its environment' : '');
  return new Fault('other_account', `${what} does not match this source's ${rule.label}`);
}
