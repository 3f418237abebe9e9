import type { Routine } from '../../api/src/index.js';
import { stringifyJson } from '../../model/src/index.js';
import { spelledOut } from './invisible.js';

/** The routine as it is once its proposal is accepted. */
export function proposedOf(routine: Routine): Routine {
  return { ...routine, ...routine.proposal?.changes };
}

/** What accepting the proposal does that a reviewer could miss among its settings. */
export function consequencesOf(routine: Routine): string[] {
  const { accepted, trigger, hold, active, proposal } = routine;
  const after = proposedOf(routine);
  const brought = accepted ? proposal?.changes : after;
  return [
    stringifyJson(spelledOut(brought)) !== stringifyJson(brought) &&
      'It has invisible characters, written out above as ⟨U+…⟩. They can keep a filter from matching, or hide words that a model reads.',
    accepted &&
      trigger.type === 'webhook' &&
      after.trigger.type !== 'webhook' &&
      "Accepting ends the routine's URL. Changing back later makes a new URL and a new secret.",
    after.hold && !(accepted && hold) && 'It puts the routine on hold: runs queue, and none goes out.',
    accepted && hold && !after.hold && 'It ends the hold: all queued runs go out.',
    !after.active && (active || !accepted) && 'It pauses the routine: events are ignored for good.',
    accepted && !active && after.active && 'It resumes the routine: events start runs again.',
  ].filter((consequence) => consequence !== false);
}
