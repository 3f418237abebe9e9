import { accept, type Decision, refuse } from '../decision.js';
import { MAX_JSON_DEPTH, parseJsonText } from '../json/parse.js';
import { compilePointer, type Pointer, readPointer } from '../json/pointer.js';
import { isJsonObject, type JsonObject, type JsonScalar, type JsonValue, stringifyJson } from '../json/value.js';

interface Filter {
  pointer: string;
  value: JsonScalar;
}

/** The value is JSON text, so that a big integer keeps its digits wherever the entity travels. */
export interface StoredFilter {
  pointer: string;
  json: string;
}

interface CompiledFilter extends Filter {
  steps: Pointer;
}

const compiledFilters = new WeakMap<readonly StoredFilter[], CompiledFilter[]>();

export function storeFilters(filters: readonly Filter[]): StoredFilter[] {
  return filters.map(({ pointer, value }) => ({ pointer, json: stringifyJson(value) }));
}

export function readFilters(filters: readonly StoredFilter[]): Filter[] {
  return filters.map(({ pointer, json }) => {
    const parsed = parseJsonText(json);
    if (!parsed.ok) throw new Error(`a stored filter's value ${parsed.detail}`);
    return { pointer, value: parsed.value as JsonScalar };
  });
}

function compile(filters: readonly StoredFilter[]): CompiledFilter[] {
  let compiled = compiledFilters.get(filters);
  if (!compiled) {
    compiled = readFilters(filters).map(({ pointer, value }) => {
      const steps = compilePointer(pointer);
      if (!steps) throw new Error("a filter's pointer is not a JSON Pointer");
      return { pointer, value, steps };
    });
    compiledFilters.set(filters, compiled);
  }
  return compiled;
}

/** `1e20` is a number and its twenty-one digits are a big integer, but they are one value. */
function equals(found: JsonValue | undefined, wanted: JsonScalar): boolean {
  if (typeof found === 'number' && typeof wanted === 'bigint') return equals(wanted, found);
  if (typeof found === 'bigint' && Number.isInteger(wanted)) return found === BigInt(wanted as number);
  return found === wanted;
}

/** The pointer of the first filter that the data does not satisfy. */
export function firstFailure(filters: readonly StoredFilter[], data: JsonValue | undefined): string | undefined {
  if (filters.length === 0) return undefined;
  return compile(filters).find(({ steps, value }) => !equals(readPointer(data, steps), value))?.pointer;
}

/** Says whether the value could be put there. The objects that it makes have no prototype, so any step is safe. */
function place(root: JsonObject, { steps, value }: CompiledFilter): boolean {
  let [parent, key] = [root, 'data'];
  for (const step of steps) {
    const child = key in parent ? parent[key] : (parent[key] = Object.create(null) as JsonObject);
    if (!isJsonObject(child)) return false;
    [parent, key] = [child, step];
  }
  if (!(key in parent)) parent[key] = value;
  return equals(parent[key], value);
}

/** Data that satisfies all the filters, or the reason why none can. */
export function matchingData(filters: readonly StoredFilter[]): Decision<JsonValue> {
  const root: JsonObject = {};
  for (const [index, filter] of compile(filters).entries()) {
    if (filter.steps.length >= MAX_JSON_DEPTH) {
      return refuse('invalid', `filters.${index}: no event can match, since none is nested that deep`);
    }
    if (!place(root, filter)) {
      const why = 'an earlier filter needs something else at, above or below its pointer, and all filters must match';
      return refuse('invalid', `filters.${index}: no event can match, since ${why}`);
    }
  }
  return accept(root.data === undefined ? {} : root.data);
}
