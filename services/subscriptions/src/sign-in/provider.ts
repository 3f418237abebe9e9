// The only importer of openid-client. It is loaded at the first sign-in.
import * as oidc from 'openid-client';
import { HOUR_MS, type Secret } from '#libs/model';
import { type Identity, identityOf } from './rules.js';

const TIMEOUT_S = 10;

export interface ProviderSettings {
  issuer: string;
  clientId: string;
  clientSecret: Secret;
  redirectUri: string;
}

/** What the browser keeps between leaving for the provider and coming back. */
export interface Checks {
  state: string;
  nonce: string;
  verifier: string;
}

/** OpenID Connect's authorization code flow, with PKCE, against one identity provider. */
export class Provider {
  private discovered?: { configuration: oidc.Configuration; untilMs: number };

  constructor(private readonly settings: ProviderSettings) {}

  async begin(): Promise<{ url: URL; checks: Checks }> {
    const configuration = await this.configuration();
    const checks = { state: oidc.randomState(), nonce: oidc.randomNonce(), verifier: oidc.randomPKCECodeVerifier() };
    // `groups` is no standard scope, and some providers refuse a scope that they do not know.
    const hasGroups = configuration.serverMetadata().scopes_supported?.includes('groups');
    const url = oidc.buildAuthorizationUrl(configuration, {
      redirect_uri: this.settings.redirectUri,
      scope: `openid email profile${hasGroups ? ' groups' : ''}`,
      state: checks.state,
      nonce: checks.nonce,
      code_challenge: await oidc.calculatePKCECodeChallenge(checks.verifier),
      code_challenge_method: 'S256',
    });
    return { url, checks };
  }

  /** `search` is the callback's query. Throws if a check fails, and gives undefined if the email is not verified. */
  async finish(search: string, { state, nonce, verifier }: Checks): Promise<Identity | undefined> {
    const configuration = await this.configuration();
    const tokens = await oidc.authorizationCodeGrant(configuration, new URL(this.settings.redirectUri + search), {
      expectedState: state,
      expectedNonce: nonce,
      pkceCodeVerifier: verifier,
    });
    const claims = tokens.claims()!;
    const userInfo = configuration.serverMetadata().userinfo_endpoint
      ? await oidc.fetchUserInfo(configuration, tokens.access_token, claims.sub)
      : {};
    return identityOf(claims, userInfo);
  }

  private async configuration(): Promise<oidc.Configuration> {
    if (this.discovered && performance.now() < this.discovered.untilMs) return this.discovered.configuration;
    const { issuer, clientId, clientSecret } = this.settings;
    const authenticate: oidc.ClientAuth = (server, ...request) => {
      const takesPost = server.token_endpoint_auth_methods_supported?.includes('client_secret_post');
      (takesPost ? oidc.ClientSecretPost : oidc.ClientSecretBasic)(clientSecret.reveal())(server, ...request);
    };
    // The settings allow http:// on loopback only.
    const insecure = issuer.startsWith('http:') ? [oidc.allowInsecureRequests] : [];
    const configuration = await oidc.discovery(new URL(issuer), clientId, undefined, authenticate, {
      timeout: TIMEOUT_S,
      execute: [...insecure, oidc.enableNonRepudiationChecks],
    });
    this.discovered = { configuration, untilMs: performance.now() + HOUR_MS };
    return configuration;
  }
}
