import { flatten, testOf } from '../filters/evaluate.js';
import { exampleOf } from '../filters/example.js';
import { isCondition, type PointerCondition, readFilters } from '../filters/filter.js';
import { MAX_JSON_DEPTH } from '../json/parse.js';
import { compilePointer } from '../json/pointer.js';
import { envelopeOf, MAX_ENVELOPE_BYTES } from './envelope.js';
import { typesConflict } from './event-types.js';
import type { Selection } from './selection.js';
import { scheduleProblem } from './schedule.js';

function isEquality({ op = 'eq' }: PointerCondition): boolean {
  return op === 'eq';
}

/** Whether `fixed` settles what `other` will find, and `other` fails on that. Below a scalar there is nothing. */
function rulesOut(fixed: PointerCondition, other: PointerCondition): boolean {
  if (!isEquality(fixed)) return false;
  if (other.pointer === fixed.pointer) return !testOf(other)(fixed.value);
  return other.pointer.startsWith(`${fixed.pointer}/`) && !testOf(other)(undefined);
}

/** The conditions on the data that every event must pass, each with the index of its filter. */
function requiredConditions({ filters }: Selection): [index: number, condition: PointerCondition][] {
  return readFilters(filters).flatMap((filter, index) =>
    flatten(filter).flatMap((each) => (isCondition(each) && 'pointer' in each ? [[index, each] as const] : [])),
  ) as [number, PointerCondition][];
}

function contradiction(selection: Selection): string | undefined {
  const earlier: PointerCondition[] = [];
  for (const [index, condition] of requiredConditions(selection)) {
    const never = `filters.${index}: no event can match, since`;
    if (compilePointer(condition.pointer)!.length >= MAX_JSON_DEPTH) return `${never} none is nested that deep`;
    if (earlier.some((other) => rulesOut(other, condition) || rulesOut(condition, other))) {
      return `${never} an earlier filter needs something else at, above or below its pointer, and all filters must match`;
    }
    if (selection.trigger.type === 'subscription' && condition.pointer === '' && isEquality(condition)) {
      if (condition.value === '') return `${never} the filter is empty; give it a pointer and a value, or remove it`;
    }
    earlier.push(condition);
  }
  return undefined;
}

function needsTooLargeABody(selection: Selection): boolean {
  // Only equality says how large a value must be.
  const filters = selection.filters.filter((filter) => 'pointer' in filter && 'json' in filter && !('op' in filter));
  return new TextEncoder().encode(envelopeOf(selection, exampleOf(filters)?.data ?? null)).length > MAX_ENVELOPE_BYTES;
}

/** Whether a change has a field that `routineProblem` reads. */
export function changesSelection(changes: object): boolean {
  return ['trigger', 'event_type', 'filters'].some((field) => field in changes);
}

/** Why nothing could ever start a routine with these settings. It finds the usual mistakes, not every one. */
export function routineProblem(selection: Selection, nowMs: number): string | undefined {
  const { trigger } = selection;
  const inFilters = contradiction(selection);
  if (inFilters) return inFilters;
  if (trigger.type === 'schedule') {
    const problem = scheduleProblem(trigger, nowMs);
    return problem && `trigger: ${problem}`;
  }
  if (trigger.type === 'webhook' && needsTooLargeABody(selection)) {
    return `filters: no event can match, since it would be larger than ${MAX_ENVELOPE_BYTES} bytes`;
  }
  if (typesConflict(selection))
    return "event_type: no event can match, since it is not among the trigger's event_types";
  return undefined;
}
