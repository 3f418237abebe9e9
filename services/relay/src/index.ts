import { LINK_PATH } from '#libs/relay-protocol';
import { Listener, type Logger, required, type Settings, warnIfCannotSpool } from '#libs/runtime';
import { Accounts } from './accounts.js';
import { Entrance } from './entrance.js';
import { Forwarder } from './forwarder.js';

export interface RunningRelay {
  /** Answers the requests that it has accepted, then lets the gateways go. */
  stop(): Promise<void>;
}

/** The public end of gateways that cannot be reached. It stores nothing, and knows nothing of Nest or the servers. */
export async function runRelay(settings: Settings, logger: Logger): Promise<RunningRelay> {
  const accounts = new Accounts(required(settings, 'relayAccounts'));
  await warnIfCannotSpool(logger);
  const entrance = new Entrance(accounts, settings, logger);
  const listener = new Listener(1, () => Promise.resolve([]), {
    path: LINK_PATH,
    accept: (request, head) => entrance.admit(request, head),
  });
  listener.mount(new Forwarder(accounts, settings, logger));
  await listener.open('relay', settings);
  return {
    stop() {
      entrance.close();
      return listener.close();
    },
  };
}
