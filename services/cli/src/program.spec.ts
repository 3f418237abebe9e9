import { expect, it } from '@jest/globals';
import type { Command, Option } from 'commander';
import { COMMANDS } from './commands/index.js';
import { programFor } from './program.js';

const SAMPLES = [
  ['1', '2'],
  ['1h', '2h'],
  ['100', '200'],
  ['/a=1', '/b=2'],
  ['http://127.0.0.1:1', 'http://127.0.0.1:2'],
  ['nats://a', 'nats://b'],
  ['postgres://a/a', 'postgres://b/b'],
];

const below = (command: Command, path: string[]): [string[], Command][] => [
  [path, command],
  ...command.commands.flatMap((child) => below(child, [...path, child.name()])),
];

async function commandsOf(name: string) {
  const program = await programFor([name]);
  return below(
    program.commands.find((each) => each.name() === name)!,
    [name],
  );
}

/** The option's value after these were given, or the error. No command runs. */
async function parsed(path: string[], option: Option, values: string[]) {
  const [, command] = (await commandsOf(path[0]!)).find(([each]) => each.join() === path.join())!;
  command.configureOutput({ writeErr() {} });
  try {
    command.parseOptions(values.flatMap((value) => [option.long!, value]));
    return command.getOptionValue(option.attributeName());
  } catch (error) {
    return error;
  }
}

async function twoValuesFor(path: string[], option: Option) {
  for (const pair of option.argChoices ? [option.argChoices.slice(0, 2)] : SAMPLES) {
    const alone = await Promise.all(pair.map((value) => parsed(path, option, [value])));
    if (!alone.some((each) => each instanceof Error)) return { pair, alone };
  }
  throw new Error(`Add two values of "${path.join(' ')} ${option.flags}" to SAMPLES.`);
}

it.each(Object.values(COMMANDS).flatMap(Object.keys))(
  '%s uses or refuses each option that is given twice',
  async (name) => {
    for (const [path, command] of await commandsOf(name)) {
      for (const option of command.options.filter(({ required, optional }) => required || optional)) {
        const { pair, alone } = await twoValuesFor(path, option);
        const twice = await parsed(path, option, pair);
        const outcome = twice instanceof Error ? twice.message : twice;
        const expected = Array.isArray(twice)
          ? alone.flat()
          : `error: option '${option.flags}' takes one value, and was given two`;
        expect([path, option.long, outcome]).toEqual([path, option.long, expected]);
      }
    }
  },
);

it('takes the same value or flag twice, since nothing is lost', async () => {
  const [[, command]] = await commandsOf('export');
  command.parseOptions(['--workspace', 'ws_a', '--json', '--workspace=ws_a', '--json']);
  expect(command.opts()).toEqual({ workspace: 'ws_a', json: true });
});
