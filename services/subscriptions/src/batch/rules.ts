import { accept, type Refusal } from '#libs/model';
import type { Effect } from '../store/decider.js';
import { Draft } from '../store/draft.js';
import type { Decide } from '../store/event-store.js';
import { type ConfigurationEvent, evolve } from '../store/events.js';

export function refusalAt(index: number, refusal: Refusal): Refusal {
  return { ...refusal, detail: `writes.${index}: ${refusal.detail}` };
}

/** Several commands as one. Each sees what the earlier ones did, and the first refusal refuses them all. */
export function allOrNone(commands: readonly Decide[]): Decide {
  return (workspace, nowMs, installation) => {
    const draft = new Draft(workspace, installation);
    const effect: Required<Effect<ConfigurationEvent>> = { events: [], sealed: {} };
    for (const [index, decide] of commands.entries()) {
      const decision = decide(draft.workspace, nowMs, draft.installation);
      if (!decision.ok) return refusalAt(index, decision);
      for (const event of decision.value.events) draft.installation.apply(evolve(draft.workspace, event));
      effect.events.push(...decision.value.events);
      Object.assign(effect.sealed, decision.value.sealed);
    }
    return accept(effect);
  };
}

/** Refuses what the command would, and changes nothing. */
export function dryRun(decide: Decide): Decide {
  return (...state) => {
    const decision = decide(...state);
    return decision.ok ? accept({ events: [] }) : decision;
  };
}
