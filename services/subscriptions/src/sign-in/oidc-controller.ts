import { randomBytes } from 'node:crypto';
import { Controller, Req, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { type Answer, ROUTES, type SignInProblem } from '#libs/api';
import { hashToken } from '#libs/config';
import type { ConfigFact } from '#libs/messages';
import { MINUTE_MS, newId, refuse } from '#libs/model';
import { ServiceContext } from '#libs/nest';
import { Database, Outbox } from '#libs/postgres';
import { type ApiRequest, type Caller, identify, Operation, orRefuse, Refused, Who } from '#libs/rest';
import { required } from '#libs/runtime';
import { insertActivity } from '../audit/activity.js';
import { Commands } from '../store/commands.js';
import { EventStore } from '../store/event-store.js';
import { SignInCodes } from './codes.js';
import { consolePage, type Login, LoginCookie } from './login-cookie.js';
import type { Provider, ProviderSettings } from './provider.js';
import { endSession, type Identity, startSession } from './rules.js';

const CODE_LIFE_MS = 5 * MINUTE_MS;
const INSTALLATION = { id: '' };

/** Signs people in by OpenID Connect. A session is a bearer token, which every service checks against its configuration. */
@Controller()
export class OidcController {
  private readonly apiUrl: string;
  private readonly cookie: LoginCookie;
  private readonly settings?: ProviderSettings;
  private provider?: Promise<Provider>;

  constructor(
    private readonly codes: SignInCodes,
    private readonly commands: Commands,
    private readonly store: EventStore,
    private readonly database: Database,
    private readonly outbox: Outbox,
    private readonly context: ServiceContext,
  ) {
    const { settings } = context;
    this.apiUrl = settings.apiUrl;
    this.cookie = new LoginCookie(settings.apiUrl);
    if (!(settings.oidcIssuer ?? settings.oidcClientId ?? settings.oidcClientSecret)) return;
    this.settings = {
      issuer: required(settings, 'oidcIssuer'),
      clientId: required(settings, 'oidcClientId'),
      clientSecret: required(settings, 'oidcClientSecret'),
      redirectUri: settings.apiUrl + ROUTES.finishOidcLogin.path,
    };
  }

  @Operation('readSignIn')
  read(): Answer<'readSignIn'> {
    return { oidc_login_url: this.settings ? this.apiUrl + ROUTES.startOidcLogin.path : null };
  }

  @Operation('startOidcLogin')
  async start(@Req() request: ApiRequest, @Res() reply: FastifyReply): Promise<void> {
    const provider = await this.load();
    const asked = new URL(request.url, this.apiUrl).searchParams;
    try {
      const { url, checks } = await provider.begin();
      const login = { ...checks, page: consolePage(asked.get('return_to')), cli: asked.get('cli') === 'true' };
      void reply.header('set-cookie', this.cookie.set(login)).redirect(url.href);
    } catch (error) {
      void reply.redirect(this.providerFailed(error));
    }
  }

  @Operation('finishOidcLogin')
  async finish(@Req() request: ApiRequest, @Res() reply: FastifyReply): Promise<void> {
    const provider = await this.load();
    const login = this.cookie.read(request.headers.cookie);
    const { search, searchParams } = new URL(request.url, this.apiUrl);
    if (!login || login.state !== searchParams.get('state')) return void reply.redirect(this.problemUrl('stale'));
    const next = await provider.finish(search, login).then(
      (identity) => (identity ? this.admit(identity, login) : this.problemUrl('unverified')),
      (error: unknown) =>
        searchParams.get('error') === 'access_denied' ? this.problemUrl('denied') : this.providerFailed(error),
    );
    void reply.header('set-cookie', this.cookie.clear()).redirect(next);
  }

  @Operation('endSession')
  async end(@Who() { actor }: Caller): Promise<Answer<'endSession'>> {
    const { email, token_id } = actor;
    if (email === undefined) return { ended: false };
    const who = { actor, workspace: INSTALLATION };
    orRefuse(await this.commands.run(who, (_none, _nowMs, all) => endSession(all, email, token_id)));
    return { ended: true };
  }

  private load(): Promise<Provider> {
    const { settings } = this;
    if (!settings) throw new Refused(refuse('not_found', 'sign-in by OpenID Connect is not set up'));
    return (this.provider ??= import('./provider.js').then(({ Provider }) => new Provider(settings)));
  }

  /** Starts a session, and gives the address that hands it over: as a one-time code, in the fragment. */
  private async admit(identity: Identity, { page, cli }: Login): Promise<string> {
    const token = `hws_${randomBytes(32).toString('base64url')}`;
    const session = { session_id: newId('ses'), token_hash: hashToken(token) };
    const actor = { token_id: session.session_id, name: identity.name, email: identity.email, role: 'viewer' } as const;
    const started = await this.commands.run({ actor, workspace: INSTALLATION }, (_none, nowMs, all) =>
      startSession(all, identity, session, nowMs),
    );
    if (!started.ok) {
      this.context.logger.info({ email: identity.email, reason: started.detail }, 'a sign-in was refused');
      return this.problemUrl(started.code === 'forbidden' ? 'not_member' : 'unavailable');
    }
    await this.audit(token);
    const { code } = await this.codes.make(session.session_id, token, CODE_LIFE_MS);
    return cli ? `${this.apiUrl}/#cli-code=${code}` : `${this.apiUrl}${page}#code=${code}`;
  }

  /** Records the sign-in in each workspace that the session reaches, with its role there. */
  private async audit(token: string): Promise<void> {
    const caller = identify(this.store.state, `Bearer ${token}`);
    const facts = [...this.store.state.workspaces.keys()].flatMap((workspace_id): ConfigFact[] => {
      const role = caller?.roleIn(workspace_id);
      if (!caller || !role) return [];
      const when = { audit_event_id: newId('aud'), occurred_at: new Date().toISOString() };
      return [
        { kind: 'config', workspace_id, event: { ...when, action: 'session.start', actor: { ...caller.actor, role } } },
      ];
    });
    await insertActivity(this.database, facts);
    this.outbox.wakeup.call();
  }

  /** Logs words only: the library's errors carry the provider's answer, which may hold tokens. */
  private providerFailed(thrown: unknown): string {
    const { message, cause, error } = thrown as Error & { error?: string };
    const reason = [message, error, cause instanceof Error && cause.message].filter(Boolean).join(': ');
    this.context.logger.warn({ reason }, 'a sign-in failed at the identity provider; check the HOOKWELL_OIDC settings');
    return this.problemUrl('provider');
  }

  private problemUrl(problem: SignInProblem): string {
    return `${this.apiUrl}/#problem=${problem}`;
  }
}
