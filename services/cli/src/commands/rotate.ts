import { type Command, InvalidArgumentError } from 'commander';
import { subscriptionUrl } from '#libs/api';
import { MAX_OVERLAP_S, newKey } from '#libs/api/documents';
import { ApiError } from '#libs/client';
import { DAY_MS, HOUR_MS, SECOND_MS, Secret } from '#libs/model';
import { stopSignal } from '#libs/runtime';
import { importPublicKek, sealCredential } from '#libs/secrets';
import { newSecret } from '#libs/vendors';
import { type Client, connect } from '../shared/client.js';
import { CliError, describeFailure, EXIT } from '../shared/failure.js';
import { SECRET_VARIABLE } from '../shared/input.js';
import { commandInWorkspace, commandName, jsonOption, note, print, printJson } from '../shared/output.js';
import { type TargetOptions, workspaceOption } from '../shared/target.js';
import { handOver } from '../sources/hand-over.js';
import { keepKey } from '../sources/kept-keys.js';
import { askForSecret, profileFor, secretSource } from '../sources/questions.js';
import { chooseSubscribed, listSubscribed, type Subscribed } from '../sources/subscriptions.js';

interface Options extends TargetOptions {
  exec?: string;
  overlapHours: number;
  withinDays?: number;
  ownSecret?: boolean;
  undo?: boolean;
  json?: boolean;
}

function upTo(max: number): (text: string) => number {
  return (text) => {
    if (/^\d+(\.\d+)?$/.test(text) && Number(text) <= max) return Number(text);
    throw new InvalidArgumentError(`It must be a number from 0 to ${max}.`);
  };
}

function undoAdvice({ at }: Subscribed): string {
  return `${commandName()} rotate ${at.connection_id}/${at.subscription_id} --workspace ${at.workspace_id} --undo`;
}

async function undo(client: Client, { at }: Subscribed, version: string): Promise<string> {
  const { subscriptions } = await client.call('undoRotation', { ...at, body: { version } });
  const { current_key } = subscriptions.find((each) => each.subscription_id === at.subscription_id)!;
  return `The earlier key is current again, with its end at ${current_key.not_after}.`;
}

/** Gives what became of it, in words. */
function tryUndo(client: Client, chosen: Subscribed, version: string): Promise<string> {
  return undo(client, chosen, version).catch((error: unknown) =>
    error instanceof ApiError && error.status === 409
      ? 'The new key is not in use.'
      : `The rotation could not be undone: ${describeFailure(error)}\nBefore the overlap ends, run: ${undoAdvice(chosen)}`,
  );
}

async function replaceKey(client: Client, chosen: Subscribed, options: Options): Promise<void> {
  const { at, subscription } = chosen;
  const profile = profileFor(subscription.spec.signature_profile);
  if (options.exec?.trim() === '') throw new CliError('--exec needs a command.', EXIT.usage);
  const made = secretSource(profile, options.ownSecret) === 'user';
  const secret = made ? new Secret(newSecret(profile)) : await askForSecret(profile);
  const info = await client.call('readInfo', {});
  const credential = await sealCredential(await importPublicKek(info.kek_public_key), at.workspace_id, secret.reveal());
  const nowMs = Date.now();
  const current_key = newKey(credential, nowMs, subscription.current_key);
  // The server counts the overlap from the key's start, which lies a little in the past.
  const overlapMs = options.overlapHours && options.overlapHours * HOUR_MS + nowMs - Date.parse(current_key.not_before);
  const overlap_s = Math.min(Math.max(Math.round(overlapMs / SECOND_MS), 0), MAX_OVERLAP_S);

  const stop = stopSignal();
  const { subscriptions } = await client
    .call('rotateKey', { ...at, body: { current_key, overlap_s } })
    .catch(async (error: unknown) => {
      // It may have been stored all the same, with a secret that nobody will ever see.
      if (!(error instanceof ApiError) || error.status >= 500) note(await tryUndo(client, chosen, current_key.version));
      throw error;
    });
  const url = subscription.notification_url ?? (info.gateway_url ? subscriptionUrl(info.gateway_url, at) : '');
  const problem = options.exec && (await handOver(options.exec, secret, url, stop));
  if (problem) throw new CliError(`The command ${problem}. ${await tryUndo(client, chosen, current_key.version)}`);
  keepKey(client.target, { at, subscription: { current_key } }, credential);

  const rotated = subscriptions.find((each) => each.subscription_id === at.subscription_id)!;
  const shown = made && !options.exec ? secret.reveal() : null;
  if (options.json) return printJson({ ...at, ...rotated, rotated: true, secret: shown });
  if (shown) print(`Secret:  ${shown}`);
  if (shown) note(`Where it goes: ${profile.setup.secret}\nThe secret is shown only now.`);
  note(`The new key ends at ${current_key.not_after}, and the earlier one at ${rotated.previous_key?.not_after}.`);
  if (Date.parse(subscription.current_key.not_after) <= nowMs) {
    note(
      `To admit what arrived while it was expired: ${commandInWorkspace(`held release ${at.connection_id}/${at.subscription_id}`)}`,
    );
  }
}

async function rotate(source: string | undefined, options: Options): Promise<void> {
  const client = connect(options);
  const chosen = chooseSubscribed(await listSubscribed(client), source);
  const { version, not_after } = chosen.subscription.current_key;
  if (options.undo) return note(await undo(client, chosen, version));
  if (Date.parse(not_after) - Date.now() <= (options.withinDays ?? Infinity) * DAY_MS) {
    return replaceKey(client, chosen, options);
  }
  if (options.json) printJson({ ...chosen.at, ...chosen.subscription, rotated: false, secret: null });
}

export function define(command: Command): void {
  command
    .description(
      'Install a new secret, while the earlier one goes on working for the overlap. Where the vendor lets you choose ' +
        `the secret, one is made. Otherwise it is read from ${SECRET_VARIABLE}, a hidden prompt or stdin.`,
    )
    .argument('[source]', 'a vendor, a name, an id or a URL (default: the only subscription)')
    .option(
      '--exec <command>',
      `a shell command that tells the vendor; it gets the secret on stdin and in ${SECRET_VARIABLE}. If it fails, the rotation is undone`,
    )
    .option('--overlap-hours <hours>', 'how long the earlier secret still works', upTo(24), 24)
    .option('--within-days <days>', 'do nothing unless the key ends within this many days, for cron', upTo(30))
    .option('--own-secret', 'read the secret instead of making one')
    .option('--undo', 'go back to the earlier key, within a day of a rotation')
    .addOption(workspaceOption())
    .addOption(jsonOption())
    .action(rotate);
}
