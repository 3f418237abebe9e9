import type { Options } from './options.js';
import type { Scope } from './scope.js';

/** What a file in `scenarios/` exports as `scenario`. */
export interface Scenario {
  summary: string;
  /** Whether it runs when no scenario is named. */
  byDefault?: boolean;
  run(scope: Scope, options: Options): Promise<void>;
}

/** Process ids, by the label under which their use is reported. */
export type Processes = Record<string, number>;

/** Requests that have never been sent, and how to tell that they have had their effect. */
export interface Round {
  requests: Buffer[];
  events: number;
  /** Called when every request has been answered. The clock stops when it resolves. */
  finished(): Promise<void>;
  /** Throws if anything is missing. It is not timed. */
  check(): Promise<void>;
}

/** A running system that takes webhooks on a loopback port. */
export interface Contender {
  name: string;
  port: number;
  processes(): Processes;
  newRound(events: number): Round;
}
