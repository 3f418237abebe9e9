import { type Command, InvalidArgumentError } from 'commander';
import { keyExpiryMs, subscriptionUrl } from '#libs/api';
import { ApiError } from '#libs/client';
import { rotationTo } from '#libs/client/sources';
import { DAY_MS, HOUR_MS, SECOND_MS, Secret } from '#libs/model';
import { stopSignal } from '#libs/runtime';
import { newSecret } from '#libs/vendors';
import { type Client, connect } from '../shared/client.js';
import { CliError, describeFailure, EXIT } from '../shared/failure.js';
import { SECRET_VARIABLE } from '../shared/input.js';
import { commandName, jsonOption, note, print, printJson } from '../shared/output.js';
import { type TargetOptions, workspaceOption } from '../shared/target.js';
import { handOver } from '../sources/hand-over.js';
import { keepKey } from '../sources/kept-keys.js';
import { profileOf } from '../sources/profiles.js';
import { askForSecret, secretSource } from '../sources/questions.js';
import { adviseOnHeld, settleHeld } from '../sources/held.js';
import { chooseSubscribed, listSubscribed, type Subscribed } from '../sources/subscriptions.js';

interface Options extends TargetOptions {
  exec?: string;
  overlapHours: number;
  withinDays?: number;
  ownSecret?: boolean;
  undo?: boolean;
  release?: boolean;
  json?: boolean;
}

function upTo(max: number): (text: string) => number {
  return (text) => {
    if (/^\d+(\.\d+)?$/.test(text) && Number(text) <= max) return Number(text);
    throw new InvalidArgumentError(`It must be a number from 0 to ${max}.`);
  };
}

function lifeOf(connection: Subscribed['connection'], { not_after }: { not_after: string }): string {
  return Number.isFinite(keyExpiryMs(connection, 0)) ? `ends at ${not_after}` : 'works until it is rotated';
}

function undoAdvice({ at }: Subscribed): string {
  return `${commandName()} rotate ${at.connection_id}/${at.subscription_id} --workspace ${at.workspace_id} --undo`;
}

async function undo(client: Client, { at, connection }: Subscribed, version: string): Promise<string> {
  const { subscriptions } = await client.call('undoRotation', { ...at, body: { version } });
  const { current_key } = subscriptions.find((each) => each.subscription_id === at.subscription_id)!;
  return `The earlier key is current again, and ${lifeOf(connection, current_key)}.`;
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
  const { at, connection, subscription } = chosen;
  const profile = profileOf(chosen);
  if (options.exec?.trim() === '') throw new CliError('--exec needs a command.', EXIT.usage);
  const made = secretSource(profile, options.ownSecret) === 'user';
  const secret = made ? new Secret(newSecret(profile)) : await askForSecret(profile);
  const info = await client.call('readInfo', {});
  const overlapS = (options.overlapHours * HOUR_MS) / SECOND_MS;
  const body = await rotationTo(client, profile, {
    secret: secret.reveal(),
    replaces: subscription.current_key,
    overlapS,
  });
  const { current_key } = body;

  const stop = stopSignal();
  const { subscriptions, warnings = [] } = await client
    .call('rotateKey', { ...at, body })
    .catch(async (error: unknown) => {
      // It may have been stored all the same, with a secret that nobody will ever see.
      if (!(error instanceof ApiError) || error.status >= 500) note(await tryUndo(client, chosen, current_key.version));
      throw error;
    });
  const url = subscription.notification_url ?? (info.gateway_url ? subscriptionUrl(info.gateway_url, at) : '');
  const problem = options.exec && (await handOver(options.exec, secret, url, stop));
  if (problem) throw new CliError(`The command ${problem}. ${await tryUndo(client, chosen, current_key.version)}`);
  keepKey(client.target, { at, subscription: { current_key } }, current_key.credential);

  const rotated = subscriptions.find((each) => each.subscription_id === at.subscription_id)!;
  const shown = made && !options.exec ? secret.reveal() : null;
  if (options.json) printJson({ ...at, ...rotated, rotated: true, secret: shown, warnings });
  else {
    if (shown) print(`Secret:  ${shown}`);
    if (shown) note(`Where it goes: ${profile.setup.secret}\nThe secret is shown only now.`);
    const { not_after, held_until } = rotated.previous_key!;
    const earlier = overlapS > 0 ? `The overlap ends at ${held_until ?? not_after}` : 'The earlier one no longer works';
    note(`The new key ${lifeOf(connection, current_key)}. ${earlier}.`);
  }
  for (const warning of warnings) note(warning);
  if (options.release) note(`Released ${(await settleHeld(client, 'releaseHeld', at)).count} held.`);
  else await adviseOnHeld(client, at);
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
    .argument('[source]', 'a vendor, a name, an id or a URL (default: the only source)')
    .option(
      '--exec <command>',
      `a shell command that tells the vendor; it gets the secret on stdin and in ${SECRET_VARIABLE}. If it fails, the rotation is undone`,
    )
    .option('--overlap-hours <hours>', 'how long the earlier secret still works', upTo(24), 24)
    .option('--within-days <days>', "do nothing unless the key's 30 days end within this many, for cron", upTo(30))
    .option('--own-secret', 'read the secret instead of making one')
    .option('--release', 'then admit what was held while the key was expired')
    .option('--undo', 'go back to the earlier key, within a day of a rotation')
    .addOption(workspaceOption())
    .addOption(jsonOption())
    .action(rotate);
}
