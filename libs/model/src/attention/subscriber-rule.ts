import { formatInstant } from '../time.js';
import type { SubscriberLag } from './facts.js';
import { forEach, hourOf, type Rule } from './rule.js';

/** Most subscribers read only one of the two streams. One that has read neither is taken to be meant for RUNS. */
function inUse(lags: SubscriberLag[]): SubscriberLag[] {
  const read = lags.filter(({ hasRead }) => hasRead);
  return read.length > 0 ? read : lags.filter(({ stream }) => stream === 'HOOKWELL_RUNS');
}

/** A subscriber has stopped taking its messages, or reads so late that the stream has dropped some. */
export const subscriberBehind: Rule = {
  find: forEach(
    ({ subscribers }, facts) =>
      [...(subscribers ?? [])].map(([subject, { name }]) => [
        { subject, name, connection_id: null, subscription_id: null, routine_id: null },
        inUse((facts.subscribers ?? []).filter(({ subscriber_id }) => subscriber_id === subject)),
      ]),
    (lags, { nowMs, unclaimedAfterMs }) => {
      const lag =
        lags.find(({ isCatchingUp }) => isCatchingUp) ??
        lags.find(({ stalledSinceMs }) => nowMs - (stalledSinceMs ?? Infinity) >= unclaimedAfterMs);
      if (!lag) return undefined;
      const { subscriber_id, stream, isCatchingUp, stalledSinceMs } = lag;
      const detail = isCatchingUp
        ? `This subscriber is further behind than ${stream} reaches. It gets what it missed from the ledger, for as long as that is kept.`
        : `Messages on ${stream} have waited for this subscriber since ${formatInstant(stalledSinceMs!)}.`;
      const advice = 'Start its program, or remove the subscriber if it is no longer used.';
      return {
        listing: { severity: 'warning', detail, advice, command: 'subscribers' },
        alerts: [{ window: hourOf(nowMs), text: `${detail} ${advice}`, data: { subscriber_id, stream } }],
      };
    },
  ),
  page: () => ({ to: '/' }),
};
