// Lists a stream's consumers. The client's own list leaves out, in silence, those on a node that is down.
import type { ConsumerInfo } from 'nats';
import { within } from '#libs/runtime';
import { decodeJson } from './codec.js';
import { JETSTREAM, unless } from './errors.js';
import type { Stream } from './stream.js';
import { isTemporary } from './temporaries.js';

/** A cluster waits 4 s for the consumers on a node that it has not yet given up. */
const LIST_TIMEOUT_MS = 6000;
const SLOW_LIST_MS = 200;

export interface Survey {
  consumers: ConsumerInfo[];
  unreachable: string[];
}

interface Page<Item> {
  error?: { description: string };
  consumers?: Item[];
  missing?: string[];
  limit: number;
}

async function list<Item>(
  stream: Stream,
  call: 'LIST' | 'NAMES',
): Promise<{ consumers: Item[]; unreachable: string[] }> {
  const all = { consumers: [] as Item[], unreachable: [] as string[] };
  const subject = `$JS.API.CONSUMER.${call}.${stream.spec.name}`;
  for (let offset = 0; ;) {
    const page = decodeJson<Page<Item>>(
      await stream.broker.request(subject, JSON.stringify({ offset }), LIST_TIMEOUT_MS),
    );
    if (page.error) throw new Error(`the consumers on ${stream.spec.name} cannot be listed: ${page.error.description}`);
    all.consumers.push(...(page.consumers ?? []));
    all.unreachable.push(...(page.missing ?? []));
    offset += page.limit;
    if ((page.consumers?.length ?? 0) + (page.missing?.length ?? 0) < page.limit) return all;
  }
}

export async function consumerNames(stream: Stream): Promise<string[]> {
  return (await list<string>(stream, 'NAMES')).consumers;
}

/** Ends as soon as each wanted consumer has a leader again or has been deleted, and fails if one does not answer. */
async function askEach(stream: Stream, isWanted: (name: string) => boolean): Promise<Survey> {
  const { consumers } = await stream.manager();
  const names = (await consumerNames(stream)).filter(isWanted);
  const infos = await Promise.all(
    names.map((name) => unless(JETSTREAM.noConsumer, consumers.info(stream.spec.name, name))),
  );
  return { consumers: infos.filter((info) => info !== undefined), unreachable: [] };
}

/** Only the broker's own list can say that a consumer is unreachable. Where it is slow, each consumer is asked too. */
export async function surveyConsumers(
  stream: Stream,
  isWanted: (name: string) => boolean = () => true,
): Promise<Survey> {
  const listed = list<ConsumerInfo>(stream, 'LIST');
  if (!stream.broker.isReplicated) return listed;
  return (await within(SLOW_LIST_MS, listed)) ?? Promise.any([listed, askEach(stream, isWanted)]).catch(() => listed);
}

/** It leaves out those on a node that is down, and does not wait for Hookwell's temporary consumers there. */
export async function listDurables(stream: Stream): Promise<ConsumerInfo[]> {
  const { consumers } = await surveyConsumers(stream, (name) => !isTemporary(name));
  return consumers.filter(({ config }) => config.durable_name);
}
