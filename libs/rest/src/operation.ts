import {
  applyDecorators,
  type CanActivate,
  createParamDecorator,
  type ExecutionContext,
  HttpCode,
  RequestMapping,
  RequestMethod,
  SetMetadata,
  UseInterceptors,
} from '@nestjs/common';
import { type OperationName, type Route, ROUTES } from '#libs/api';
import type { Snapshot } from '#libs/config';
import { refuse } from '#libs/model';
import { type ApiRequest, authorize, type Caller } from './access.js';
import { Idempotency } from './idempotency.js';
import { orRefuse, Refused } from './refusals.js';

const ROUTE = Symbol('route');

/** Makes a method the handler of an operation in the route table, which gives its path, status and permission. */
export function Operation(name: OperationName): MethodDecorator {
  const route = ROUTES[name];
  return applyDecorators(
    RequestMapping({ path: route.path, method: RequestMethod[route.method] }),
    HttpCode(route.status ?? 200),
    SetMetadata(ROUTE, route),
    ...(route.idempotent ? [UseInterceptors(Idempotency)] : []),
  );
}

/** The `Caller`, who is a `Member` on a workspace's routes. */
export const Who = createParamDecorator(
  (_data: unknown, context: ExecutionContext) => context.switchToHttp().getRequest<ApiRequest>().caller,
);

/** Refuses unless the request's token has this access now. A long poll calls it again after waiting. */
export async function admit(
  snapshot: Snapshot,
  access: Exclude<Route['access'], 'public'>,
  request: ApiRequest,
): Promise<Caller> {
  const configuration = await snapshot.soon();
  if (!configuration) throw new Refused(refuse('unavailable', 'the configuration cannot be read at the moment'));
  const asked = { authorization: request.headers.authorization, workspaceId: request.params.workspace_id };
  return orRefuse(authorize(configuration, access, asked));
}

/** Checks the route's permission, before the body is read. */
export class AccessGuard implements CanActivate {
  constructor(private readonly snapshot: Snapshot) {}

  async canActivate(context: ExecutionContext): Promise<boolean> {
    if (context.getType() !== 'http') return true;
    const { access } = Reflect.getMetadata(ROUTE, context.getHandler()) as Route;
    if (access === 'public') return true;
    const request = context.switchToHttp().getRequest<ApiRequest>();
    request.caller = await admit(this.snapshot, access, request);
    return true;
  }
}
