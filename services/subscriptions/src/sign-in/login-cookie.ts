import { CONSOLE_SECTIONS } from '#libs/api';
import type { Checks } from './provider.js';

const LIFE_S = 15 * 60;
const MAX_PAGE_LENGTH = 1000;
const PAGE = new RegExp(`^/((${CONSOLE_SECTIONS.join('|')})(/[\\w-]+)?)?(\\?[\\w%&=.+*~:-]*)?$`);

/** A sign-in that is under way. */
export interface Login extends Checks {
  /** The page of the console to go on to. */
  page: string;
  /** `hookwell login` started it. */
  cli: boolean;
}

/** Anything but a page of the console becomes its first page, so no link can send a sign-in code elsewhere. */
export function consolePage(asked: string | null): string {
  return asked && asked.length <= MAX_PAGE_LENGTH && PAGE.test(asked) ? asked : '/';
}

/** Ties a sign-in to the browser that started it. Any replica can then finish it, and a stranger's request stores nothing. */
export class LoginCookie {
  private readonly name: string;
  private readonly attributes: string;

  constructor(apiUrl: string) {
    const isSecure = apiUrl.startsWith('https:');
    // With `__Host-`, no other host of the same domain can set it.
    this.name = `${isSecure ? '__Host-' : ''}hookwell_login`;
    this.attributes = `Path=/; HttpOnly; SameSite=Lax${isSecure ? '; Secure' : ''}`;
  }

  /** A value for `Set-Cookie`. */
  set({ cli, ...texts }: Login): string {
    const value = new URLSearchParams({ ...texts, cli: String(cli) }).toString();
    return `${this.name}=${value}; Max-Age=${LIFE_S}; ${this.attributes}`;
  }

  clear(): string {
    return `${this.name}=; Max-Age=0; ${this.attributes}`;
  }

  read(header = ''): Login | undefined {
    const fields = new URLSearchParams(new RegExp(`(?:^|; *)${this.name}=([^;]*)`).exec(header)?.[1]);
    const [state, nonce, verifier] = ['state', 'nonce', 'verifier'].map((name) => fields.get(name));
    if (!state || !nonce || !verifier) return undefined;
    return { state, nonce, verifier, page: consolePage(fields.get('page')), cli: fields.get('cli') === 'true' };
  }
}
