// Prints each delivery's evidence from AUDIT, and each run's exact bytes from RUNS.
import { connect } from 'nats';

const url = new URL(process.env.NATS_URL); // This client takes credentials as options, never from a URL.
const js = (await connect({ servers: url.host, user: url.username, pass: url.password })).jetstream();

const audit = await js.consumers.get('HOOKWELL_AUDIT', { filterSubjects: 'hookwell.audit.*.evidence.>' });
await audit.consume({ callback: (m) => console.log('evidence', JSON.stringify(m.json().data.evidence)) });

const runs = await js.consumers.get('HOOKWELL_RUNS');
for await (const run of await runs.consume()) {
  const reference = run.headers.get('ce-dataref'); // Set where the body is too large for the broker.
  const response = reference ? await fetch(reference) : new Response(run.data);
  console.log('run', run.headers.get('ce-id'), response.ok ? await response.text() : `(HTTP ${response.status})`);
}
