import { type Route, ROUTES } from '#libs/api';
import { AUDIT_ACTIONS } from '#libs/api/documents';
import { PERMISSIONS, ROLE_SUMMARIES, ROLES } from '#libs/model';
import { code, escaped, page, table } from './markdown.js';

function accessOf({ access }: Route): string {
  if (access === 'public') return 'no token';
  return access === 'token' ? 'any token' : [access].flat().map(code).join(' or ');
}

function routesOn(listener: Route['listener']): string {
  const rows = Object.entries<Route>(ROUTES)
    .filter(([, route]) => (route.listener ?? 'api') === listener)
    .map(([name, route]) => [
      code(`${route.method} ${route.path.replace('/api/v1/workspaces/:workspace_id', 'W').replace(/:(\w+)/g, '{$1}')}`),
      escaped(route.summary),
      accessOf(route),
      code(name),
    ]);
  return table(['Request', 'Does', 'Needs', "The client's name"], rows);
}

export function routesPage(): string {
  const roles = ROLES.map((role) => [code(role), ROLE_SUMMARIES[role], PERMISSIONS[role].map(code).join(', ')]);
  const actions = Object.entries(AUDIT_ACTIONS).map(([kind, verbs]) => [
    code(kind),
    verbs.map((verb) => code(`${kind}.${verb}`)).join(', '),
  ]);
  return page('libs/api/src/routes and libs/model', 'Routes and roles', [
    '`W` is `/api/v1/workspaces/{workspace_id}`. See also [api.md](api.md) and [openapi.json](../proto/openapi.json).',
    '## Roles',
    table(['Role', 'Does', 'Permissions'], roles),
    '## On `api_url`',
    routesOn('api'),
    '## On `runs_url`',
    routesOn('runs'),
    '## Audit actions',
    table(['Kind', 'Actions'], actions),
  ]);
}
