import { isJsonObject, type JsonObject, type JsonValue, readPointer } from '#libs/model';
import { Fault } from './inspection.js';

/*
 * GitHub signs the body but not the header that names the event. A payload is an envelope around the event's subjects,
 * and GitHub names an event after them, so the subjects tell the family. GitHub also adds keys and events without
 * notice and never retries: where the structure leaves doubt, the header is believed, and reported as unsigned.
 */

export interface EventType {
  readonly eventType: string | undefined;
  readonly typeSigned: boolean;
}

const words = (text: string): ReadonlySet<string> => new Set(text.split(/\s+/));

const FAMILIES = words('issues issue_comment pull_request repository');
const ENVELOPE = words('action changes repository sender organization installation enterprise');

/** What an issue's or a pull request's own events carry, though other events are named after some of it. */
const DETAILS = words('issue comment pull_request number label milestone assignee type reason before after');

const REPOSITORY_ACTIONS = words(`created deleted archived unarchived edited renamed transferred publicized privatized
  anonymous_access_enabled anonymous_access_disabled`);

/** The subjects of other events that share an action with `repository`. */
const OTHER_SUBJECTS = words(`account alert branch check_run client_payload comment definition deployment discussion
  hook key label location member membership milestone project project_card project_column projects_v2 projects_v2_item
  pull_request release repositories repository_ruleset rule sponsorship starred_at team`);

/** The actions of `watch` and `branch_protection_configuration`, which have no subject either. */
const OTHER_BARE_ACTIONS = words('started enabled disabled');

interface Reading {
  readonly family: string;
  /** Whether no other event can have this structure. */
  readonly certain: boolean;
}

function readRepository(payload: JsonObject): Reading | undefined {
  const { action } = payload;
  if (typeof action !== 'string' || !isJsonObject(payload.repository)) return undefined;
  const extras = Object.keys(payload).filter((key) => !ENVELOPE.has(key));
  if (!REPOSITORY_ACTIONS.has(action)) {
    return extras.length > 0 || OTHER_BARE_ACTIONS.has(action) ? undefined : { family: 'repository', certain: false };
  }
  if (extras.some((key) => OTHER_SUBJECTS.has(key))) return undefined;
  return { family: 'repository', certain: !extras.some((key) => isJsonObject(payload[key])) };
}

function read(payload: JsonObject): Reading | undefined {
  const has = (key: string): boolean => isJsonObject(payload[key]);
  if (has('issue')) return { family: has('comment') ? 'issue_comment' : 'issues', certain: true };
  if (!has('pull_request')) return readRepository(payload);
  return has('review') || has('comment') || has('thread') ? undefined : { family: 'pull_request', certain: true };
}

/** Whether the header is that of a newer event, named after a further subject that the payload has. */
function namesFurtherSubject(payload: JsonObject, header: string): boolean {
  return Object.keys(payload).some(
    (key) => !ENVELOPE.has(key) && !DETAILS.has(key) && isJsonObject(payload[key]) && header.includes(key),
  );
}

export function githubEventType(data: JsonValue | undefined, header: string | undefined): EventType | Fault {
  const payload = isJsonObject(data) ? data : {};
  const reading = read(payload);
  if (reading?.certain && (header === undefined || header === reading.family)) {
    return { eventType: reading.family, typeSigned: true };
  }
  const believable =
    header === undefined ||
    (FAMILIES.has(header) ? header === reading?.family : !reading?.certain || namesFurtherSubject(payload, header));
  if (believable) return { eventType: header, typeSigned: false };
  const signed = reading ? `is of the ${reading.family} family` : 'is not of that family';
  return new Fault('family_conflict', `the X-GitHub-Event header conflicts with the signed payload, which ${signed}`);
}

/** By action: the subjects that are in that state only once, or that record the time at which they came to it. */
const ONCE_ONLY = new Map<JsonValue | undefined, ReadonlySet<string>>([
  [undefined, words('forkee build commit')],
  ['created', words('check_run comment deployment discussion label milestone release starred_at')],
  ['completed', words('check_run check_suite workflow_job workflow_run')],
  ['submitted', words('review')],
]);

/**
 * Whether the payload has an id or a time that no other event shares, so that its bytes under a new delivery id are a
 * replay. Others, such as `workflow_dispatch`, `membership` or a check that is run again, can repeat byte for byte.
 */
export function githubBytesAreUnique(data: JsonValue | undefined, eventType: string | undefined): boolean {
  if (eventType !== undefined && FAMILIES.has(eventType)) return true;
  if (!isJsonObject(data)) return false;
  if (read(data)?.certain) return true;
  const isPush = data.after !== undefined && readPointer(data, ['repository', 'pushed_at']) !== undefined;
  const subjects = ONCE_ONLY.get(data.action);
  return isPush || Object.keys(data).some((key) => subjects?.has(key) && data[key] !== null);
}

/** The least that makes a payload one of this event. */
export function githubSample(eventType: string): JsonObject {
  const subject = { number: 1, title: 'A sample from Hookwell', state: 'open' };
  if (eventType === 'issues') return { action: 'opened', issue: subject };
  if (eventType === 'issue_comment') return { action: 'created', issue: subject, comment: { body: 'A sample' } };
  if (eventType === 'pull_request') return { action: 'opened', number: 1, pull_request: subject };
  return eventType === 'repository' ? { action: 'created' } : {};
}
