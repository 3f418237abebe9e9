import type { Secret } from '#libs/model';
import type { Profile } from '#libs/vendors';
import type { OpenTarget } from './attempt.js';
import type { Poster } from './http/poster.js';

/** What a kind of target gets beside its settings. */
export interface Opening {
  routineName: string;
  /** The sealed settings, opened, by name. */
  secrets: Partial<Record<string, Secret>>;
  /** The target secrets, the current one first. An older one signs only until its time. */
  signing: readonly { secret: Secret; notAfterMs: number | null }[];
  /** The workspace's own senders, which a target may sign as. */
  senders?: ReadonlyMap<string, Profile>;
  poster: Poster;
}

export type Opener<Settings> = (target: Settings, opening: Opening) => OpenTarget;
