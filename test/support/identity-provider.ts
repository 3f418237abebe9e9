import { generateKeyPairSync } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import Provider from 'oidc-provider';

export const OIDC_CLIENT = { client_id: 'hookwell', client_secret: 'a secret with spaces & signs: +/=' };

const LOGIN_FORM = '<form method="post"><label>Account <input name="account"></label><button>Continue</button></form>';

/** A real OpenID provider on loopback. Its login page asks only for the name of one of `accounts`. */
export async function startIdentityProvider(port: number, redirectUri: string, accounts: Record<string, object>) {
  const key = generateKeyPairSync('rsa', { modulusLength: 2048 }).privateKey.export({ format: 'jwk' });
  const provider = new Provider(`http://127.0.0.1:${port}`, {
    clients: [{ ...OIDC_CLIENT, redirect_uris: [redirectUri] }],
    claims: { email: ['email', 'email_verified'], profile: ['name'], groups: ['groups'] },
    findAccount: (_context, accountId) => ({ accountId, claims: () => ({ sub: accountId, ...accounts[accountId] }) }),
    features: { devInteractions: { enabled: false } },
    pkce: { required: () => true },
    jwks: { keys: [key] },
    cookies: { keys: ['test'] },
    ttl: { AccessToken: 60, Grant: 600, IdToken: 60, Interaction: 600, Session: 600 },
  });
  const serve = provider.callback();
  const interact = async (request, response) => {
    if (request.method === 'GET') return response.setHeader('content-type', 'text/html').end(LOGIN_FORM);
    const accountId = new URLSearchParams(await text(request)).get('account');
    const grant = new provider.Grant({ accountId, clientId: OIDC_CLIENT.client_id });
    grant.addOIDCScope('openid email profile groups');
    await provider.interactionFinished(request, response, {
      login: { accountId },
      consent: { grantId: await grant.save() },
    });
  };
  const server = createServer((request, response) => {
    void (request.url!.startsWith('/interaction/') ? interact : serve)(request, response);
  });
  await once(server.listen(port, '127.0.0.1'), 'listening');
  return { stop: () => server.close().closeAllConnections() };
}
