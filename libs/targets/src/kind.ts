import type { Profile } from '#libs/vendors';

export type Options = readonly (readonly [value: string, title: string])[];

/** What a setting may hold. Its validator, its command-line option and its field in the console follow from this. */
export type Input =
  | { type: 'url' }
  /** `suggested` fills a list in the console, and does not limit the value. */
  | { type: 'text'; maxLength: number; suggested?: Options }
  | { type: 'choice'; options: Options }
  | { type: 'number' | 'numbers'; min: number; max: number }
  | { type: 'headers' };

/** Marks a setting as a secret. Left out of a change it stays, and `null` removes it. */
export interface Sealed {
  /** The field that says something of it in a read: a list, text or true while it is set. */
  shownAs: string;
  show(value: SecretValue | null): string[] | string | boolean | null;
  /** Whether the target's server gets to see it. It must then be given again for another server. */
  isSent: boolean;
}

export type SecretValue = string | Record<string, string>;

export interface Setting {
  input: Input;
  /** Its label, in a form or a list of facts. */
  title: string;
  /** A sentence that also serves without the title. */
  help?: string;
  /** Its option on the command line, such as `--timeout <seconds>`. */
  flag?: string;
  default?: string | number | readonly number[];
  /** What having no value means, in words. */
  unset?: string;
  sealed?: Sealed;
  /** A setting that this one stands in for. */
  replaces?: string;
  /** Where a form shows it, given the text of every field. By default that is among the further options. */
  placeOf?(texts: Readonly<Record<string, string | undefined>>): 'main' | 'more' | 'nowhere';
}

/** A command-line option that sets up a target for a well-known service, given one secret. */
export interface Preset {
  help: string;
  settings: Record<string, unknown>;
  /** The sealed setting that it asks for, and the question. */
  secret: string;
  question: string;
}

/**
 * A kind of target, as data and pure rules: this much also runs in the control plane and in a browser. `Given` is the
 * target in a request, and `Stored` is how it is kept and read back, with its defaults and without its secrets.
 */
export interface TargetKind<Given = never, Stored = never> {
  /** The name of the type `Given`, under which the OpenAPI document has it. */
  typeName: string;
  title: string;
  about: string;
  settings: Readonly<Record<string, Setting>>;
  /** Fields that only a read has, other than those of sealed settings. A request may send them back. */
  readOnly?: readonly string[];
  presets?: Readonly<Record<string, Preset>>;
  /** Matches the values of `--target` that mean this kind. They become its `url`. */
  urlPattern?: RegExp;
  /** What is wrong with a request that has passed the validators. */
  problem?(given: Given): string | undefined;
  /** The target to store. `filled` has each setting's value or default, and what a read shows of each sealed one. */
  complete(filled: Stored, given: Given): Stored;
  /** What the completed target still needs. */
  missingSetting?(target: Stored): string | undefined;
  /** The lists that a read shows although the user gave none. */
  defaulted?(target: Stored): string[];
  /** Where its runs go, as far as that may be shown. */
  addressOf?(target: Stored): string | null;
  /** The scheme in which its attempts are signed with the routine's target secret, if they are. `senders` are the workspace's own. */
  signerOf?(target: Stored, senders: ReadonlyMap<string, Profile> | undefined): Profile | undefined;
}
