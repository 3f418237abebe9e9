import type { Command } from 'commander';
import { USUAL_LEASE_S, Worker } from '#libs/client';
import { SECOND_MS } from '#libs/model';
import { stopSignal } from '#libs/runtime';
import { prepareKey } from '#libs/signatures';
import type { Destination } from '#libs/targets/attempts';
import { hasSharedSecret, keyShape, type Profile } from '#libs/vendors';
import { forwardingHandler } from '../runs/forwarding.js';
import { listeningTo } from '../runs/listening.js';
import { connect } from '../shared/client.js';
import { CliError, EXIT } from '../shared/failure.js';
import { readSecret, SECRET_VARIABLE } from '../shared/input.js';
import { note, safe } from '../shared/output.js';
import { type TargetOptions, workspaceOption } from '../shared/target.js';
import { numberOption } from '../shared/values.js';
import { vendorNamed } from '../sources/profiles.js';

interface Options extends TargetOptions {
  forward: string;
  signAs?: string;
  timeout: number;
}

/** Also as people shorten it: `3000`, `:3000/hook` or `localhost:3000/hook`. */
function urlOf(text: string): string {
  const whole = text.trim().replace(/^:?(?=\d+(\/|$))/, 'localhost:');
  const url = URL.parse(whole.includes('://') ? whole : `http://${whole}`);
  if (url && /^https?:$/.test(url.protocol) && !url.username && !url.password) return url.href;
  throw new CliError(
    '--forward must be a URL without credentials, such as http://localhost:3000/webhooks.',
    EXIT.usage,
  );
}

async function signerFor(profile: Profile): Promise<Destination['signer']> {
  if (!hasSharedSecret(profile.scheme)) {
    throw new CliError(`${profile.title} signs with a private key that only it has.`, EXIT.usage);
  }
  const secret = (await readSecret("Your handler's secret")).reveal();
  if (prepareKey(profile, secret)?.material.type === 'secret') return { profile, asVendor: true, keys: () => [secret] };
  throw new CliError(`The secret must be a shared one: ${keyShape(profile)}.`, EXIT.usage);
}

async function listen(source: string | undefined, options: Options): Promise<void> {
  const url = urlOf(options.forward);
  const client = connect(options);
  const signer = options.signAs === undefined ? undefined : await signerFor(await vendorNamed(options.signAs, options));
  const { routineId, name } = await listeningTo(client, source);
  const handler = forwardingHandler({
    url: new URL(url),
    method: 'POST',
    timeoutMs: options.timeout * SECOND_MS,
    signer,
  });
  const stop = stopSignal();
  note(safe(`Forwarding the events of ${name} to ${url}. Ctrl-C stops.`));
  const claim = { routine_id: routineId, lease_s: USUAL_LEASE_S, prompt: false };
  await new Worker(client, claim, handler, { concurrency: 1, graceMs: 0, log: (message) => note(message) }).run(stop);
}

export function define(command: Command): void {
  command
    .description(
      "Post each of a source's or a routine's events to a URL, one at a time, with its original body and event " +
        'headers. A routine with a pull target gives up its own runs. For anything else, listen makes a pull routine.',
    )
    .argument('[source]', "a vendor, a name or an id, or a routine's name or id (default: the only subscription)")
    .requiredOption('--forward <url>', 'where to post, such as localhost:3000/webhooks')
    .option(
      '--sign-as <vendor>',
      `sign as this vendor or profile, with a secret from ${SECRET_VARIABLE}, a hidden prompt or stdin`,
    )
    .addOption(
      numberOption('--timeout <seconds>', 'how long to wait for an answer', { least: 1, most: 3600, usual: 60 }),
    )
    .addOption(workspaceOption())
    .action(listen);
}
