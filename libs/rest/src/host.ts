import cors from '@fastify/cors';
import { NestFactory } from '@nestjs/core';
import { FastifyAdapter, type NestFastifyApplication } from '@nestjs/platform-fastify';
import type { FastifyReply } from 'fastify';
import { ROUTES } from '#libs/api';
import { Snapshot } from '#libs/config';
import { refuse, stringifyJson } from '#libs/model';
import type { Host } from '#libs/nest';
import { abandonBody, type Logger, type RequestHandler } from '#libs/runtime';
import type { ApiRequest } from './access.js';
import { AccessGuard } from './operation.js';
import { consoleOrigins } from './origins.js';
import { AnswerFilter, sendRefusal } from './refusals.js';

const QUIET = new Set<string | undefined>(Object.values(ROUTES).flatMap(({ path, quiet }) => (quiet ? path : [])));

function createAdapter(logger: Logger): FastifyAdapter {
  const adapter = new FastifyAdapter({
    routerOptions: { ignoreTrailingSlash: true, maxParamLength: 4096 },
    frameworkErrors: (_error: unknown, _request: unknown, reply: FastifyReply) =>
      sendRefusal(reply, refuse('invalid', 'the URL is malformed')),
  });
  const fastify = adapter.getInstance();
  fastify.setReplySerializer(stringifyJson);
  // The body stays unread until the caller is authorized.
  fastify.removeAllContentTypeParsers();
  fastify.addContentTypeParser('*', (_request, _payload, done) => done(null));
  fastify.addHook('onRequest', (_request, reply, done) => {
    void reply.headers({ 'cache-control': 'no-store', 'x-content-type-options': 'nosniff' });
    done();
  });
  fastify.addHook('onResponse', (request, reply, done) => {
    const { method, routeOptions, caller, raw } = request as ApiRequest;
    const line = { method, route: routeOptions.url, status: reply.statusCode, token_id: caller?.actor.token_id };
    // Only authenticated writes are logged at info level. Polling and anonymous requests would flood the log.
    logger[caller && method !== 'GET' && !QUIET.has(line.route) ? 'info' : 'debug'](line, 'request');
    abandonBody(raw);
    done();
  });
  return adapter;
}

/** Hosts a service that has REST controllers beside its message handlers. Its module must provide a `Snapshot`. */
export const restHost: Host = async (root, { strategy, ...options }, { logger, settings }, listener) => {
  const adapter = createAdapter(logger);
  if (listener === 'runs')
    await adapter
      .getInstance()
      .register(cors, { origin: consoleOrigins(settings), exposedHeaders: ['hookwell-query'], maxAge: 7200 });
  const app = await NestFactory.create<NestFastifyApplication>(root, adapter, { ...options, bodyParser: false });
  app.useGlobalGuards(new AccessGuard(app.get(Snapshot)));
  app.useGlobalFilters(new AnswerFilter(logger));
  app.connectMicroservice({ strategy }, { inheritAppConfig: true });
  await app.init();
  await app.startAllMicroservices();
  await app.get(Snapshot).first();
  const fastify = adapter.getInstance();
  await fastify.ready();
  const handler: RequestHandler = {
    serves: ({ method = '', url = '' }) => fastify.findRoute({ method, url }) !== null,
    handle: (request, response) => fastify.routing(request, response),
  };
  return { app, handler };
};
