import { listenerUrl, type Settings } from '#libs/runtime';

/**
 * The console's origin, which alone may call the runs listener from a browser. On loopback, both `127.0.0.1` and
 * `localhost`.
 */
export function consoleOrigins({ apiUrl, apiPort }: Settings): string[] {
  const { origin } = new URL(apiUrl);
  const loopback = ['127.0.0.1', 'localhost'].map((host) => new URL(listenerUrl(host, apiPort)).origin);
  return loopback.includes(origin) ? loopback : [origin];
}
