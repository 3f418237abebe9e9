import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import fastifyStatic from '@fastify/static';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import type { FastifyInstance, FastifyReply } from 'fastify';
import { CONSOLE_SECTIONS } from '#libs/api';
import { ServiceContext } from '#libs/nest';

const BUILT = join(dirname(createRequire(import.meta.url).resolve('hookwell/package.json')), 'dist/services/console');

const PAGES = ['/', ...CONSOLE_SECTIONS.flatMap((section) => [`/${section}`, `/${section}/*`])];

/** Any other address outside `/api`. A plain `/*` would take the requests of a service that shares the listener. */
const UNKNOWN = ['/:first(^(?!api$).+)', '/:first(^(?!api$).+)/*'];

function contentSecurityPolicy(runsUrl: string): string {
  const { hostname, origin, protocol, port } = new URL(runsUrl);
  // A Content-Security-Policy has no way to write an IPv6 address.
  const runs = hostname.startsWith('[') ? `${protocol}//*${port && `:${port}`}` : origin;
  return [
    "default-src 'none'",
    ...['script', 'style', 'font', 'img'].map((kind) => `${kind}-src 'self'`),
    `connect-src 'self' ${runs}`,
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    "require-trusted-types-for 'script'",
    "trusted-types 'none'",
  ].join('; ');
}

/** Serves the console's built files. They are public: all that the console shows comes from the API, with a token. */
@Injectable()
export class ConsolePages implements OnModuleInit {
  constructor(
    private readonly host: HttpAdapterHost,
    private readonly context: ServiceContext,
  ) {}

  onModuleInit(): void {
    const fastify = this.host.httpAdapter.getInstance<FastifyInstance>();
    const headers = {
      'content-security-policy': contentSecurityPolicy(this.context.settings.runsUrl),
      'referrer-policy': 'no-referrer',
      'cross-origin-opener-policy': 'same-origin',
    };
    // Assets can be cached for good, since each name holds a digest of the content.
    const assets = { root: join(BUILT, 'assets'), prefix: '/assets/', immutable: true, maxAge: '365d' };
    void fastify.register(fastifyStatic, { ...assets, suppressWarning: true });
    const sendPage = (reply: FastifyReply): FastifyReply =>
      reply.headers(headers).sendFile('index.html', BUILT, { cacheControl: false });
    for (const path of PAGES) fastify.get(path, (_request, reply) => sendPage(reply));
    // A browser gets the console, which says that there is no such page. A program gets JSON.
    for (const path of UNKNOWN) {
      fastify.get(path, (request, reply) =>
        request.headers.accept?.includes('text/html') ? sendPage(reply.status(404)) : reply.callNotFound(),
      );
    }
  }
}
