import { type AttentionFacts, MAX_COUNTED, type WatchedWorkspace } from './facts.js';
import { HOUR_MS } from '../time.js';

/** What a concern or an alert is about. */
export interface Subject {
  /** Names it within its workspace for good, such as a routine's id or `connection_id/subscription_id`. */
  subject: string;
  /** Its name for people, such as the connection's or the routine's. */
  name: string;
  connection_id: string | null;
  subscription_id: string | null;
  routine_id: string | null;
}

/** How the overview, `status` and `doctor` show something that is wrong. */
export interface Listing {
  /** `problem`: events are not getting through. `warning`: they soon may not, or somebody is waiting. */
  severity: 'problem' | 'warning';
  /** What is wrong, in words. */
  detail: string;
  /** What to do, in words. */
  advice: string;
  /** The arguments of the `hookwell` command that is the next step. */
  command?: string;
}

/** An event for the routines with an `alert` trigger. It is trusted, so it may not hold a sender's or a target's words. */
export interface Alert {
  /** The alert is sent once for each value of this, such as the hour. */
  window: string;
  /** Follows the subject's name in the summary. */
  text: string;
  data: Record<string, string | number>;
}

/** What a rule says of one subject. It has neither part if the trouble goes on but another kind reports it. */
export interface Verdict {
  listing?: Listing;
  /** `hookwell.alert.resolved` follows once this is absent. An empty list sends nothing, and keeps the alert open. */
  alerts?: Alert[];
}

export interface Rule {
  find(workspace: WatchedWorkspace, facts: AttentionFacts): (Verdict & { about: Subject })[];
  /** The console's page where it can be put right. By default that is the routine's or the source's. */
  page?(about: Subject): { to: string; params?: Record<string, string | null> };
}

/** Makes a rule's `find` from a way to list subjects, and a verdict on one of them. */
export function forEach<Entity>(
  subjects: (workspace: WatchedWorkspace, facts: AttentionFacts) => [Subject, Entity][],
  judge: (entity: Entity, facts: AttentionFacts, about: Subject) => Verdict | undefined,
): Rule['find'] {
  return (workspace, facts) =>
    subjects(workspace, facts).flatMap(([about, entity]) => {
      const verdict = judge(entity, facts, about);
      return verdict ? [{ ...verdict, about }] : [];
    });
}

export function hourOf(ms: number): string {
  return String(Math.floor(ms / HOUR_MS));
}

export function amount(count: number, noun: string): string {
  return `${count >= MAX_COUNTED ? `${MAX_COUNTED} or more` : count} ${noun}${count === 1 ? '' : 's'}`;
}
