import type { ServerResponse } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { Listener } from '../http/listener.js';
import { abandonBody, sendJson } from '../http/requests.js';
import type { Settings } from '../settings/settings.js';
import type { Family } from './metrics.js';
import type { Monitored } from './monitored.js';

/** Ample for a proxy that has just had its answer from `/healthz` to pass the request on. */
const IN_TRANSIT_MS = 1000;

async function expose(families: Family[], response: ServerResponse): Promise<void> {
  // Loaded at the first scrape, so that an installation without Prometheus does not carry it.
  const { AggregatorRegistry } = await import('prom-client');
  const registry = AggregatorRegistry.aggregate([families.filter(({ values }) => values.length > 0)]);
  const text = await registry.metrics();
  response.writeHead(200, { 'content-type': registry.contentType }).end(text);
}

/** Serves `/metrics` and the health routes. Scrapes that overlap share one reading. */
export async function openMetricsListener(settings: Settings, monitored: Monitored): Promise<Listener> {
  let reading: Promise<Family[]> | undefined;
  const listener = new Listener(1, () => monitored.unmetNeeds());
  listener.mount({
    serves: () => true,
    handle(request, response) {
      abandonBody(request);
      if (request.url?.split('?')[0] !== '/metrics') return sendJson(response, 404, { detail: 'not found' });
      reading ??= monitored.metrics().finally(() => (reading = undefined));
      reading
        .then((families) => expose(families, response))
        .catch(() => sendJson(response, 503, { detail: 'the metrics could not be read' }));
    },
  });
  await listener.open('metrics', settings);
  return listener;
}

/** The first step of a stop. A proxy holds new requests while this port is closed, and the others serve a moment longer. */
export async function drainProxy(metricsListener: Listener): Promise<void> {
  await metricsListener.close();
  await sleep(IN_TRANSIT_MS);
}
