/**
 * JavaScript that runs inside the sandbox, before the transform. It is a function that takes the host's functions and
 * gives `run(transform, eventJson)`. Only JSON text crosses the boundary, and the host trusts none that comes back.
 *
 * JSON has no big integers, so one travels as a string of `mark` and its digits. `run` gives null for a cancelled
 * run, and otherwise two lines: `[problem, headers, path, query]` and the body.
 */
export const PRELUDE = `(mark, readText, random, log) => {
  const { parse, stringify: nativeStringify } = JSON;
  const marked = new RegExp('"' + mark + '(-?[0-9]+)"', 'g');
  let hasBigInt = false;

  Object.defineProperty(BigInt.prototype, 'toJSON', {
    value() {
      hasBigInt = true;
      return mark + this;
    },
    writable: true,
    configurable: true,
  });
  const stringify = (JSON.stringify = (value, replacer, space) => {
    const json = nativeStringify(value, replacer, space);
    return hasBigInt && json ? json.replace(marked, '$1') : json;
  });
  const revive = (key, value) =>
    typeof value === 'string' && value.startsWith(mark) ? BigInt(value.slice(mark.length)) : value;

  // The engine's own generator would be put back with the rest of its memory, and give every run the same numbers.
  Math.random = random;
  const show = (value) => (typeof value === 'object' && !(value instanceof Error) ? stringify(value) : String(value));
  const print = (...values) => log(values.map(show).join(' '));
  globalThis.console = { log: print, info: print, warn: print, error: print, debug: print };

  const encode = (result) => {
    if (result === null) return null;
    if (typeof result !== 'object') return '["result"]\\n';
    const { body, headers, path, query } = result;
    const json = stringify(body);
    const problem = json === undefined ? 'body' : null;
    return stringify([problem, headers, path, query]) + '\\n' + json;
  };

  return (transform, eventJson, hasMarks) => {
    const event = parse(eventJson, hasMarks ? revive : undefined);
    let text;
    Object.defineProperty(event, 'text', {
      get: () => (text ??= parse(readText())),
      set: (value) => (text = value),
      enumerable: true,
      configurable: true,
    });
    const result = transform(event);
    return result instanceof Promise ? result.then(encode) : encode(result);
  };
}`;
