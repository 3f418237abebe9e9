import { expect, it } from '@jest/globals';
import { ConnectionChange, NewRoutine, parseDocument } from '#libs/api/documents';
import { placeProblem } from './problems.js';

const FIELDS = [
  { label: 'Name' },
  { label: 'Event type' },
  { label: 'Types', path: 'trigger.event_types' },
  { label: 'Runs at once', path: 'concurrency' },
  { label: 'Filter 1', path: 'filters.0' },
  { label: 'Filter 1.1', path: 'filters.0.any.0' },
  { label: 'Endpoint URL', path: 'target.url' },
  { label: 'Secret URL', path: 'target.secret_url' },
  { label: 'Time-out', path: 'target.timeout_s' },
  { label: 'Masked values', path: 'mask' },
  { label: 'Answer', path: 'response' },
];

function placed(message: string) {
  const found = placeProblem(message, FIELDS);
  return found && [found.field.label, found.text];
}

const routine = (fields: object) => parseDocument(NewRoutine, { name: 'n', trigger: { type: 'webhook' }, ...fields });
const source = (fields: object) => parseDocument(ConnectionChange, fields);
const types = (event_types: string[]) => ({
  trigger: { type: 'subscription', connection_id: 'c', subscription_id: 's', event_types },
});

it.each([
  ['Name', '“Name” must not be empty.', routine({ name: '' })],
  ['Name', '“Name” may have 200 characters at most.', routine({ name: 'x'.repeat(201) })],
  ['Runs at once', '“Runs at once” must be a whole number.', routine({ concurrency: 1.5 })],
  ['Runs at once', '“Runs at once” must be at least 1.', routine({ concurrency: 0 })],
  ['Runs at once', '“Runs at once” must be at most 10000.', routine({ concurrency: 10_001 })],
  ['Types', '“Types” may have 128 items at most.', routine(types(Array.from({ length: 129 }, String)))],
  ['Types', /^Each item of “Types” must have 1 to \d+ characters\.$/, routine(types(['x'.repeat(999)]))],
  ['Time-out', /^“Time-out” must be a number from/, routine({ target: { type: 'http', timeout_s: 0 } })],
  ['Filter 1.1', /^Pointer must be a JSON Pointer/, routine({ filters: [{ any: [{ pointer: 'a', value: 1 }] }] })],
  ['Masked values', /^Each item of “Masked values” must be a JSON Pointer/, source({ mask: ['email'] })],
  ['Answer', 'Status must be at most 299.', source({ response: { status: 404 } })],
  ['Answer', '“code” is not a known setting.', source({ response: { code: 200 } })],
])("words the validators' refusal for the field %s as: %s", (label, words, refused) => {
  expect(placed(refused.ok ? '' : refused.detail)).toEqual([label, expect.stringMatching(words)]);
});

it.each([
  ['target.url: give it, or a secret_url', ['Endpoint URL', 'Give it, or a “Secret URL”.']],
  ["event_type: it is not among the trigger's event_types", ['Event type', "It is not among the trigger's “Types”."]],
  ['Filter 1.1 needs a value', ['Filter 1.1', 'Filter 1.1 needs a value.']],
  ['filters.01: value must be text', undefined],
  ['Hookwell cannot be reached', undefined],
  ['', undefined],
])('places %j', (message, expected) => {
  expect(placed(message)).toEqual(expected);
});
