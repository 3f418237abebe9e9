// An option that is given twice is used twice or refused. Left to itself, commander keeps the last value.
import type { Command, Option } from 'commander';

type Parser<Value> = (text: string, earlier?: Value[]) => Value[];

const collectors = new WeakSet<object>();

/** The parser of an option that may be repeated. Where one text gives a list, the lists are joined. */
export function each<Value>(parse: (text: string) => Value | Value[]): Parser<Value> {
  const collect: Parser<Value> = (text, earlier = []) => earlier.concat(parse(text));
  collectors.add(collect);
  return collect;
}

function isRepeatable(option: Option): boolean {
  return option.variadic || (option.parseArg !== undefined && collectors.has(option.parseArg));
}

/** Makes a command and those below it refuse a second, different value for an option that takes one. */
export function refuseRepeats(command: Command): void {
  for (const option of command.options.filter((one) => !isRepeatable(one))) {
    const given = new Set<unknown>();
    // A command is an event emitter, which its types leave out.
    (command as unknown as NodeJS.EventEmitter).prependListener(`option:${option.name()}`, (value: unknown) => {
      if (given.add(value).size > 1)
        command.error(`error: option '${option.flags}' takes one value, and was given two`);
    });
  }
  command.commands.forEach(refuseRepeats);
}
