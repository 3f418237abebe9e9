import { once } from 'node:events';
import { Agent } from 'node:http';
import { connect, type Socket } from 'node:net';
import { figure } from '../../../bench/harness/report.js';
import { residentMb } from '../../../bench/harness/usage.js';
import type { Replica } from '../system/replica.js';
import type { Setup } from '../system/system.js';
import { type Answer, eventId, post, Source } from '../traffic/source.js';
import type { Fault, Trial } from '../trial.js';

const MAX_CONNECTIONS = 2000;
const UNLIMITED: Setup = { brokers: 1, env: { HOOKWELL_MAX_CONNECTIONS: String(MAX_CONNECTIONS) } };
const LIMITED: Setup = { brokers: 1, env: { ...UNLIMITED.env, HOOKWELL_RATE_LIMIT: '30' } };

const BODY_BYTES = 250_000;
const FLOOD_CONNECTIONS = 200;
const FLOOD_S = 10;

/** Far below what the stalled clients send, and above the bounds plus what the collector has yet to free. */
const MAX_GROWTH_MB = 300;

/** Sooner than a verdict is given up on. */
const QUICK_MS = 2500;

function median(answers: Answer[]): number {
  return answers.map(({ tookMs }) => tookMs).sort((a, b) => a - b)[answers.length >> 1] ?? NaN;
}

/** Runs `abuse` on one gateway, whose memory must stay bounded, and which must answer every other sender 200 at once. */
async function endure(
  trial: Trial,
  abuse: (gateway: Replica) => Promise<void>,
  maxGrowthMb: number = MAX_GROWTH_MB,
): Promise<void> {
  const { senders } = trial.traffic;
  const gateway = trial.random.pick(trial.system.of('ingest'));
  const memoryMb = (): number => residentMb({ gateway: gateway.pid }).gateway!;
  const [first, samples] = [senders.events.length, [memoryMb()]];
  const timer = setInterval(() => samples.push(memoryMb()), 100);
  senders.manner = { gateway };
  await abuse(gateway).finally(() => {
    senders.manner = {};
    clearInterval(timer);
  });
  const growthMb = Math.max(...samples) - samples[0]!;
  const answers = senders.events.slice(first).flatMap((event) => event.answers);
  const refused = answers.filter(({ status }) => status !== 200);
  trial.notes.push(
    `the gateway grew by ${figure(growthMb)} MB`,
    `others were answered in ${figure(median(answers))} ms, at most ${figure(Math.max(...answers.map(({ tookMs }) => tookMs)))}`,
  );
  trial.expect(growthMb < maxGrowthMb, 'The gateway took too much memory.');
  trial.expect(median(answers) < QUICK_MS, 'Other senders were answered slowly.');
  trial.expect(
    answers.length > 0 && refused.length === 0,
    `${refused.length} other requests failed: ${refused[0]?.detail}`,
  );
}

/** Without a `refusal` to expect, every request must be admitted or kept. */
function flood(summary: string, paddingBytes: number, refusal?: { status: number; words: string }): Fault {
  return {
    summary,
    setup: refusal ? LIMITED : UNLIMITED,
    async strike(trial) {
      const source = await Source.make(trial.system, `ws_flood_${trial.traffic.senders.events.length}`);
      const padding = 'x'.repeat(paddingBytes);
      // Signed beforehand, so that the test's own work is not what is timed. Later rounds are repeats.
      const posts = Array.from({ length: FLOOD_CONNECTIONS * 2 }, (_, number) => {
        const { headers, body } = source.sign(eventId(number), { padding });
        return { headers, body: Buffer.from(body) };
      });
      const answers: Answer[] = [];
      const agent = new Agent({ keepAlive: true });
      const isRefusal = ({ status, detail }: Answer): boolean =>
        status === refusal?.status && detail.includes(refusal.words);
      await endure(trial, async (gateway) => {
        let [sent, done] = [0, false];
        const connection = async (): Promise<void> => {
          while (!done) answers.push(await post(gateway.url + source.path, posts[sent++ % posts.length]!, { agent }));
        };
        const connections = Array.from({ length: FLOOD_CONNECTIONS }, connection);
        await Promise.all([
          trial.outage(FLOOD_S),
          trial.until('the flood is refused', () => !refusal || answers.some(isRefusal)),
        ]).finally(() => (done = true));
        await Promise.all(connections);
        agent.destroy();
      });
      if (refusal) {
        const refused = answers.filter(isRefusal);
        trial.notes.push(
          `${figure(refused.length)} of ${figure(answers.length)} got ${refusal.status}, in ${figure(median(refused))} ms`,
        );
        trial.expect(median(refused) < QUICK_MS, 'Refusals were slow.');
      } else {
        const dropped = answers.find(({ status, detail }) => status !== 200 && !detail.includes('recorded in time'));
        trial.expect(!dropped, `A delivery was not kept: ${dropped?.detail}`);
      }
      trial.expect(
        answers.every(({ status, retryAfter }) => status === 200 || retryAfter !== null),
        'A refusal had no Retry-After.',
      );
    },
  };
}

const stalled: Fault = {
  summary: `${figure(MAX_CONNECTIONS * 2)} clients stall: before a request, in its headers, or at the end of a large body`,
  setup: LIMITED,
  async strike(trial) {
    // The same URL that the honest senders use.
    const head = `POST ${trial.traffic.source.path} HTTP/1.1\r\nhost: chaos\r\ncontent-length: ${BODY_BYTES}\r\n`;
    const upload = Buffer.from(`${head}\r\n${'x'.repeat(BODY_BYTES - 1)}`);
    const sockets: Socket[] = [];
    let told = 0;
    const stall = async (gateway: Replica, bytes: Buffer | string): Promise<void> => {
      const socket = connect({ host: '127.0.0.1', port: Number(new URL(gateway.url).port) });
      sockets.push(socket);
      socket.on('error', () => undefined);
      socket.once('data', (answer) => /^HTTP\/1.1 (429|503).*retry-after/is.test(answer.toString()) && told++);
      await once(socket, 'connect');
      await new Promise((written) => socket.write(bytes, written));
    };
    await endure(trial, async (gateway) => {
      try {
        for (const bytes of [upload, head, '']) {
          const count = bytes === upload ? MAX_CONNECTIONS * 0.9 : MAX_CONNECTIONS * 0.55;
          for (let opened = 0; opened < count; opened += 20)
            await Promise.all(Array.from({ length: 20 }, () => stall(gateway, bytes)));
        }
        // A time-out would answer 408, so these were dropped for room.
        await trial.until('the stalled are told to retry', () => told >= MAX_CONNECTIONS / 2);
        const held = (): number => sockets.filter((socket) => !socket.destroyed).length;
        await trial.until('the connections are within their bound', () => held() <= MAX_CONNECTIONS);
        trial.notes.push(`${figure(told)} were told to retry, and ${figure(held())} were still held`);
      } finally {
        for (const socket of sockets) socket.destroy();
      }
    });
  },
};

const largeBodies: Fault = {
  summary: 'another workspace gets ten pushes of 25 MB at once, among twenty such bodies with a wrong signature',
  setup: LIMITED,
  async strike(trial) {
    const source = await Source.make(trial.system, `ws_large_${trial.traffic.senders.events.length}`);
    const commits = Array.from({ length: 100_000 }, (_, number) => ({ id: number, message: 'x'.repeat(220) }));
    const pushes = Array.from({ length: 10 }, (_, number) => {
      const { headers, body } = source.sign(eventId(number), { commits });
      return { headers, body: Buffer.from(body) };
    });
    const forged = pushes.map(({ body }) => ({ headers: source.sign(eventId(0)).headers, body }));
    const abuse = async (gateway: Replica): Promise<void> => {
      const send = (each: (typeof pushes)[number]): Promise<Answer> =>
        post(gateway.url + source.path, each, { timeout: 120_000 });
      const statuses = (await Promise.all([...forged, ...pushes, ...forged].map(send))).map(({ status }) => status);
      const expected = [401, 200, 401].flatMap((status) => pushes.map(() => status));
      trial.expect(statuses.join() === expected.join(), `The large bodies got ${statuses.join()}.`);
    };
    // Parsing one of them takes several times its size. All thirty come to 750 MB.
    await endure(trial, abuse, 450);
  },
};

export const overloadFaults: Record<string, Fault> = {
  'flood-small': flood('another workspace gets small signed events faster than its rate limit', 0, {
    status: 429,
    words: 'too many requests',
  }),
  'flood-large': flood('another workspace gets large signed events faster than they can be committed', BODY_BYTES),
  'large-bodies': largeBodies,
  stalled,
};
