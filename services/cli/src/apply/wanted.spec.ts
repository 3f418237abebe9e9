import { expect, it } from '@jest/globals';
import fc from 'fast-check';
import { safe } from '../shared/output.js';
import { readWanted } from './wanted.js';
import { formatYaml, YamlFile } from './yaml-file.js';

const read = (text: string) => readWanted(new YamlFile('f', text));
const routine = (...lines: string[]) =>
  ['routines:', '- name: a', '  trigger: webhook', ...lines.map((line) => `  ${line}`)].join('\n');
const filter = (value: string) => routine('filters:', '- pointer: /a', `  value: ${value}`);

it.each([
  ['', 'f:1: the file is empty'],
  ['\nroutine: []', 'f:2: there is no field "routine"'],
  ['routines: []\n---\nsources: []', 'f:2: the file must hold one'],
  [routine('instrution: x'), 'f:4: property instrution should not exist'],
  [routine('name: b'), 'f:4: Map keys must be unique'],
  [routine('active: no'), 'f:4: active must be true or false'],
  [routine('instruction: Note: this'), 'f:4: this is not valid YAML'],
  [routine('instruction: *important*'), 'f:4: text that starts with "*"'],
  [routine('filters:', '- { pointer: /a, value: 1 }', '- { pointer: b, value: 1 }'), 'f:6: filters.1: pointer'],
  [routine('filters:', '- { pointer: /a, value: 1 }', '- { pointer: /a, value: 2 }'), 'f:6: filters.1: no event'],
  ['```yaml\n# A comment\nroutines: []\n```', 'a ``` line is not YAML'],
  [filter('007'), 'f:6: YAML would read this as another number'],
  [filter('#general'), 'f:6: the value is missing'],
  [`${routine()}\n- { name: a, trigger: alert }`, 'f:4: "a" is also at f:2'],
  ['sources:\n- name: a\n  vendor: gitub', 'f:3: vendor must be'],
])('names the line and the cause for %j', (text, message) => {
  expect(() => read(text)).toThrow(message);
});

it.each([
  'sources:\n- vendor: github\n  secret: hunter2',
  'sources:\n- vendor: github\n  secret: hunter2: x',
  routine('target: { type: http, url: "https://example.com", headers: { Authorization: hunter2 } }'),
])('refuses a secret in the file without quoting it: %j', (text) => {
  expect(() => read(text)).toThrow(/^f:[34]: (?!.*hunter2)/s);
});

it('reads a long file with aliases about as fast as one without', () => {
  function cpuUs(fields: string): number {
    const entries = Array.from({ length: 2000 }, (_, index) => `- { name: s${index}, ${fields} }`);
    const before = process.cpuUsage();
    expect(read(['x-base: &base { vendor: github }', 'sources:', ...entries].join('\n')).sources).toHaveLength(2000);
    return process.cpuUsage(before).user;
  }
  const plainUs = cpuUs('vendor: github');
  expect(cpuUs('<<: *base')).toBeLessThan(4 * plainUs);
});

it('shares settings through anchors', () => {
  const { routines } = read('x-base: &base { trigger: webhook, hold: true }\nroutines:\n- { <<: *base, name: a }');
  expect(routines![0].document).toMatchObject({ name: 'a', hold: true });
});

it('reads back any value that it wrote to a terminal', () => {
  const awkward = fc.string({
    unit: fc.constantFrom(...' \n\t\r#:-"\'\\|>0a\u202e\u0085\ufeff\u00a0'.split('')),
    maxLength: 60,
  });
  const big = fc.bigInt({ min: 2n ** 53n });
  const scalar = fc.oneof(
    awkward,
    fc.string({ unit: 'binary' }),
    big,
    fc.integer(),
    fc.double({ min: 1e-9, max: 1e9, noNaN: true }),
  );
  const survives = fc.property(scalar, (value) => {
    const written = { list: [{ value, flow: [value] }] };
    const printed = formatYaml(written).split('\n').map(safe).join('\n');
    expect(new YamlFile('f', printed).value).toEqual(written);
  });
  fc.assert(survives, { seed: 1, numRuns: 500 });
});
