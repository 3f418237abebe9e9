import type { ServerResponse } from 'node:http';
import { Listener } from '../http/listener.js';
import { abandonBody, sendJson } from '../http/requests.js';
import type { Settings } from '../settings/settings.js';
import type { Family } from './metrics.js';
import type { Monitored } from './monitored.js';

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
