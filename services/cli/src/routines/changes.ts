import type { Routine } from '#libs/api';
import type { GivenTarget, GivenTrigger, RoutineChange } from '#libs/api/documents';
import type { Client } from '../shared/client.js';
import { CliError, EXIT } from '../shared/failure.js';
import { readVariable, VARIABLE_NAME } from '../shared/input.js';
import { readTextFile } from '../shared/text-file.js';
import { chooseSubscribed, listSubscribed } from '../sources/subscriptions.js';
import { CLEARED, type SettingOptions } from './options.js';

const MAX_INSTRUCTION_BYTES = 400_000;
const OF_TARGET = new Set(['headers', 'timeout_s', 'rate_per_s', 'retry_delays_s', 'sign_as']);

function misuse(message: string): never {
  throw new CliError(message, EXIT.usage);
}

function given<Fields extends object>(fields: Fields): Partial<Fields> {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined)) as Partial<Fields>;
}

function cleared(options: SettingOptions, ofTarget: boolean): object {
  const fields = (options.clear ?? []).map((name) => CLEARED[name]);
  return Object.fromEntries(fields.filter((field) => OF_TARGET.has(field) === ofTarget).map((field) => [field, null]));
}

async function triggerOf(client: Client, options: SettingOptions, stored?: Routine): Promise<GivenTrigger> {
  const { source, cron, timezone } = options;
  if (source !== undefined) {
    const { connection_id, subscription_id } = chooseSubscribed(await listSubscribed(client), source).at;
    const event_types = stored?.trigger.type === 'subscription' ? stored.trigger.event_types : undefined;
    return { type: 'subscription', connection_id, subscription_id, event_types };
  }
  if (options.webhook || options.alerts) return { type: options.webhook ? 'webhook' : 'alert' };
  const schedule = stored?.trigger.type === 'schedule' ? stored.trigger : undefined;
  if (cron !== undefined) return { type: 'schedule', cron, timezone: timezone ?? schedule?.timezone };
  if (schedule && timezone !== undefined) return { ...schedule, timezone };
  return stored?.trigger ?? { type: 'webhook' };
}

/** A source's types are a list in the trigger. Any other routine has one type. */
async function whenOf(client: Client, options: SettingOptions, stored?: Routine): Promise<RoutineChange> {
  let trigger = await triggerOf(client, options, stored);
  if (options.timezone !== undefined && trigger.type !== 'schedule') misuse('--timezone needs --cron.');
  const types = options.type ?? (options.clear?.includes('type') ? null : undefined);
  let event_type: string | null | undefined;
  if (types !== undefined && trigger.type === 'subscription') {
    [trigger, event_type] = [Object.assign({}, trigger, { event_types: types }), null];
  } else if (types && types.length > 1) misuse('Only a routine on a source can take several types.');
  else event_type = types && types[0];
  return { trigger: trigger === stored?.trigger ? undefined : trigger, event_type };
}

/** Its errors do not quote the argument, in case it is the secret itself. */
function headerOf(text: string): [string, string] {
  const [, name, variable = ''] = /^([^=:\s]+)=(.*)$/.exec(text) ?? [];
  if (!name || !VARIABLE_NAME.test(variable)) {
    misuse("--header takes a header's name and an environment variable's, such as Authorization=TARGET_AUTH.");
  }
  return [name, readVariable(variable) ?? misuse(`The environment variable for the header ${name} is not set.`)];
}

function targetOf(options: SettingOptions, stored?: Routine): GivenTarget | undefined {
  const { target, header, timeout, rate, retryDelays, signAs } = options;
  const headers = header && Object.fromEntries(header.map(headerOf));
  const http = {
    ...cleared(options, true),
    ...given({ headers, timeout_s: timeout, rate_per_s: rate, retry_delays_s: retryDelays, sign_as: signAs }),
  };
  const kept = stored?.target.type === 'http' ? stored.target : undefined;
  if (target !== undefined && /^https?:\/\//i.test(target)) return { ...kept, type: 'http', url: target, ...http };
  if (target !== undefined && target !== 'stream' && target !== 'pull') {
    misuse('--target must be stream, pull, or a URL that starts with https:// or http://.');
  }
  if (Object.keys(http).length === 0) return target && { type: target };
  if (kept && !target) return { ...kept, ...http };
  return misuse('--header, --timeout, --rate, --retry-delays and --sign-as need a URL as the --target.');
}

/** The fields that the options give, for a new routine or a stored one. */
export async function changesOf(client: Client, options: SettingOptions, stored?: Routine): Promise<RoutineChange> {
  const { name, agent, channel, instructionFile: file } = options;
  const owner = agent ?? channel;
  const changes: RoutineChange = {
    name,
    filters: options.filter,
    instruction: file === undefined ? options.instruction : await readTextFile(file, MAX_INSTRUCTION_BYTES),
    owner: owner === undefined ? undefined : { type: agent === undefined ? 'channel' : 'agent', id: owner },
    target: targetOf(options, stored),
    concurrency: options.concurrency,
    order_by: options.orderBy,
  };
  return { ...cleared(options, false), ...given(changes), ...given(await whenOf(client, options, stored)) };
}
