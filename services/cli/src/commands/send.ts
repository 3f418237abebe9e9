import { randomUUID } from 'node:crypto';
import { createReadStream } from 'node:fs';
import type { Command } from 'commander';
import { subscriptionUrl } from '#libs/api';
import { MAX_BODY_BYTES, parseJson } from '#libs/model';
import { sampleDelivery, sign, type Signed } from '#libs/signatures';
import { hasSharedSecret, type Profile, sampleMethod } from '#libs/vendors';
import { connect, networkCause } from '../shared/client.js';
import { CliError, EXIT } from '../shared/failure.js';
import { readBounded, readSecret, SECRET_VARIABLE, secretFromEnvironment } from '../shared/input.js';
import { commandInWorkspace, jsonOption, note, print, printJson, safe } from '../shared/output.js';
import { type TargetOptions, workspaceOption } from '../shared/target.js';
import { holdsOf } from '../sources/held.js';
import { forgetOtherKeys, openKeptKey } from '../sources/kept-keys.js';
import { profileOf } from '../sources/profiles.js';
import { registered, tidySecret } from '../sources/questions.js';
import { chooseSubscribed, listSubscribed, type Subscribed } from '../sources/subscriptions.js';

const TIMEOUT_MS = 15_000;

/** A file has this long for each of its MiB as well, so that it gets through on a slow line. */
const TIMEOUT_MS_A_MIB = 10_000;

const JSON_MEDIA = /^\s*application\/(?:[^;\s]+\+)?json\s*(?:;|$)/i;

interface Answered {
  status: number;
  answer: string;
  /** The evidence id of the original, if the gateway took the event for a repeat. */
  repeatOf: string | null;
}

interface Options extends TargetOptions {
  type?: string;
  id?: string;
  file?: string;
  contentType?: string;
  json?: boolean;
}

function signingProfileOf(chosen: Subscribed): Profile {
  const profile = profileOf(chosen);
  if (hasSharedSecret(profile.scheme)) return profile;
  throw new CliError(
    `${profile.title} signs with a private key that only it has. Send a test event from there, or try a routine with: ${commandInWorkspace('routines test ROUTINE')}`,
  );
}

/** Some sources admit any bytes, so a mistyped file would get a 200 and then match no filter. */
async function readBodyFile(path: string, contentType: string = 'application/json'): Promise<Buffer> {
  const body = await readBounded(createReadStream(path), MAX_BODY_BYTES, 'The file');
  const parsed = JSON_MEDIA.test(contentType) ? parseJson(body) : undefined;
  if (!parsed || parsed.ok) return body;
  const why = parsed.fault === 'syntax' ? '' : `: it ${parsed.detail}`;
  throw new CliError(
    `${safe(path)} is not JSON${why}. Nothing was sent. Correct it, or give its type with --content-type.`,
    EXIT.usage,
  );
}

async function post(method: string, url: string, { headers, body }: Signed): Promise<Answered> {
  try {
    const signal = AbortSignal.timeout(TIMEOUT_MS + Math.floor(body.length / 2 ** 20) * TIMEOUT_MS_A_MIB);
    const response = await fetch(url, {
      method,
      headers,
      body: method === 'GET' ? null : body,
      redirect: 'manual',
      signal,
    });
    const repeatOf = response.headers.get('hookwell-repeat-of');
    return { status: response.status, answer: (await response.text()).slice(0, 500), repeatOf };
  } catch (error) {
    throw new CliError(
      `No answer from the gateway at ${new URL(url).origin} (${networkCause(error)}).`,
      EXIT.unreachable,
    );
  }
}

async function send(source: string | undefined, options: Options): Promise<void> {
  const client = connect(options);
  const { target } = client;
  const listedAtMs = Date.now();
  const all = await listSubscribed(client);
  forgetOtherKeys(target, all, listedAtMs);
  const chosen = chooseSubscribed(all, source);
  const profile = signingProfileOf(chosen);
  const method = sampleMethod(profile);
  if (method === 'GET' && options.file)
    throw new CliError(`${profile.title} sends only GET, which has no body.`, EXIT.usage);
  const body =
    method === 'GET' ? Buffer.alloc(0) : options.file && (await readBodyFile(options.file, options.contentType));
  const kept = secretFromEnvironment() ? undefined : await openKeptKey(target, chosen);
  const secret = kept ?? tidySecret(profile, await readSecret('Secret'));

  // It is signed for the public URL, but goes straight to a gateway on this machine.
  const url = subscriptionUrl(
    target.local?.gateway_url ?? registered((await client.call('readInfo', {})).gateway_url),
    chosen.at,
  );
  const event = {
    method,
    url: chosen.subscription.notification_url ?? url,
    nowMs: Date.now(),
    deliveryId: options.id ?? randomUUID(),
    // A file's own structure says what it is, and a guess could contradict it.
    eventType: options.type ?? (body || !profile.type ? undefined : profile.eventTypes[0]),
    upstreamConnectionId: chosen.connection.upstream_connection_id,
  };
  const signed = body
    ? sign(profile, secret.reveal(), { ...event, body, contentType: options.contentType })
    : sampleDelivery(profile, secret.reveal(), event);
  const { status, answer, repeatOf } = await post(method, url + new URL(signed.url).search, signed);

  if (options.json)
    printJson({
      url,
      status,
      answer,
      delivery_id: event.deliveryId,
      event_type: event.eventType ?? null,
      repeat_of: repeatOf,
    });
  if (status < 200 || status > 299) throw new CliError(`The gateway answered ${status}: ${safe(answer)}`);
  if (options.json) return;
  const what = options.file ?? `a sample ${event.eventType ? `"${event.eventType}" ` : ''}event`;
  print(safe(`Sent ${what} to ${chosen.connection.name}. The gateway answered ${status}.`));
  if (repeatOf) {
    print(safe(`It repeats ${repeatOf}, so nothing was started.`));
    note(`To run that event again: ${commandInWorkspace(`runs replay ${safe(repeatOf)}`)}`);
  } else if ((await holdsOf(client, chosen.at)).length > 0) {
    note(`It is held, and has no receipt until it is released. See: ${commandInWorkspace('held')}`);
  } else note(`To see its receipt: ${commandInWorkspace('receipts')}`);
}

export function define(command: Command): void {
  command
    .description(
      'Sign an event as the vendor would, and post it to a source. It is admitted like a real one. After "add" on ' +
        `the machine that runs "up" no secret is needed; otherwise it is read from ${SECRET_VARIABLE}, a hidden prompt or stdin.`,
    )
    .argument('[source]', 'a vendor, a name, an id or a URL (default: the only source)')
    .option('--type <type>', "the event's type (a sample's default: the vendor's first)")
    .option('--id <id>', "the delivery's id; where the vendor has ids, the same one again makes a repeat")
    .option('--file <path>', 'send this body instead of a sample')
    .option('--content-type <type>', "the file's media type (default: application/json)")
    .addOption(workspaceOption())
    .addOption(jsonOption())
    .action(send);
}
