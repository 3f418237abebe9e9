import { expect } from '@jest/globals';
import { Configuration, WorkspaceConfiguration } from '#libs/config';
import type { Decision } from '#libs/model';
import { type ConfigurationEvent, evolve } from '../../services/subscriptions/src/store/events.js';

type Decide = (workspace: WorkspaceConfiguration, state: Configuration) => Decision<{ events: ConfigurationEvent[] }>;

/**
 * Tests a decider of the subscriptions service: `given(...history).when(command)` gives `{ events }` or `{ refused }`.
 * The history is made of events, or of commands that must be accepted. It is folded as the event store does, through JSON.
 */
export function given(...history: (ConfigurationEvent | Decide)[]) {
  const state = new Configuration();
  const workspace = new WorkspaceConfiguration('ws_1');
  state.workspaces.set(workspace.id, workspace);
  const fold = (events: ConfigurationEvent[]) => {
    for (const event of events) state.apply(evolve(workspace, JSON.parse(JSON.stringify(event)), 0));
  };
  const when = (decide: Decide): { events?: any[]; refused?: string } => {
    const decision = decide(workspace, state);
    if (!decision.ok) return { refused: `${decision.code}: ${decision.detail}` };
    fold(decision.value.events);
    return { events: decision.value.events };
  };
  for (const step of history) {
    if (typeof step !== 'function') fold([step]);
    const refused = typeof step === 'function' && when(step).refused;
    if (refused) throw new Error(`a command in the history was refused, ${refused}`);
  }
  return { when, workspace, state };
}

/** Matches a refusal with this code, whose message contains `words`. */
export function refused(code: string, words = '') {
  return { refused: expect.stringMatching(new RegExp(`^${code}: .*${words}`)) };
}
