import { SetupError } from '#libs/model';
import { createLogger, type Logger } from './logger.js';
import { readSettings, type Settings } from './settings/settings.js';
import { stopSignal, whenAborted } from './tasks/stop-signal.js';

const STOP_TIMEOUT_MS = 20_000;

interface Stoppable {
  stop(): Promise<void>;
}

type Start<Running> = (settings: Settings, logger: Logger) => Promise<Running>;

/** Starts a server from the environment's settings, and stops it gracefully when the process gets a stop signal. */
export async function runUntilStopped<Running extends Stoppable>(
  start: Start<Running>,
  onStarted?: (running: Running) => Promise<unknown>,
): Promise<void> {
  const settings = readSettings();
  const logger = await createLogger(settings.logLevel);
  const running = await start(settings, logger);
  // Until here a signal ends the process at once, as it has accepted nothing.
  const stop = stopSignal();
  await onStarted?.(running);
  await whenAborted(stop);
  setTimeout(() => {
    logger.error('gave up waiting for work in progress');
    process.exit(1);
  }, STOP_TIMEOUT_MS).unref();
  await running.stop();
}

/** The whole of a service's `main.ts`. It exits by force, since a half-started service may hold connections open. */
export async function bootstrap(start: Start<Stoppable>): Promise<never> {
  try {
    await runUntilStopped(start);
    process.exit(0);
  } catch (error) {
    console.error(error instanceof SetupError ? `error: ${error.message}` : ((error as Error).stack ?? error));
    process.exit(1);
  }
}
