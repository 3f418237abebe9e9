// Prints each run, and after a restart goes on where it left off. "hookwell subscribers add" prints the variables.
import { connect } from 'nats';

const { NATS_URL, NATS_USER, NATS_PASSWORD, NATS_INBOX_PREFIX, NATS_CONSUMER } = process.env;
const nats = await connect({
  servers: new URL(NATS_URL).host,
  user: NATS_USER,
  pass: NATS_PASSWORD,
  inboxPrefix: NATS_INBOX_PREFIX,
  maxReconnectAttempts: -1,
  timeout: 2 ** 31 - 1, // Waits for a frozen broker: version 2 of nats can garble messages after a dial times out.
});

const consumer = await nats.jetstream().consumers.get('HOOKWELL_RUNS', NATS_CONSUMER);
for await (const run of await consumer.consume()) {
  const reference = run.headers.get('ce-dataref'); // Set where the body is too large for the broker.
  const response = reference ? await fetch(reference).catch(() => undefined) : new Response(run.data);
  if (!response?.ok) continue; // Without an ack, the run comes again.
  console.log(run.headers.get('ce-id'), run.headers.get('ce-type'), await response.text());
  run.ack();
}
