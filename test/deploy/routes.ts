import { ROUTES } from '#libs/api';

type Ask = (path: string, method: string) => Promise<{ status: number; text(): Promise<string> }>;

/** The routes that a proxy sends to a service that lacks them, which says 404 before it asks for a token. */
export async function routesAstray(ask: Ask): Promise<string[]> {
  const astray = [];
  for (const { method, path, access } of Object.values(ROUTES)) {
    const response = await ask(path.replace(/:\w+/g, 'x'), method);
    const { status } = response;
    // The sign-in routes have a 404 of their own.
    const isUnknown = !(await response.text()).includes('OpenID Connect is not set up') && status === 404;
    if (access === 'public' ? isUnknown || status >= 500 : status !== 401) astray.push(`${method} ${path}`);
  }
  return astray;
}
