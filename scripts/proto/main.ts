// Writes the files that are derived from the code. With --check, it only says which of them are out of date.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { format, resolveConfig } from 'prettier';
import { readIfPresent } from '#cli/servers';
import { describeProfile, PROFILES } from '#libs/vendors';
import { containersCaddyfile } from '../../services/cli/src/service/caddyfile.js';
import { commandsPage } from './commands-page.js';
import { fieldsPage } from './fields-page.js';
import { asyncApi, messageSchemas } from './messages.js';
import { metricsPage } from './metrics-page.js';
import { openApi } from './openapi.js';
import { routesPage } from './routes-page.js';
import { Schemas } from './schemas.js';
import { settingsPage } from './settings-page.js';
import { vendorsPage } from './vendors-page.js';
import { workspaceFileSchema } from './workspace-file.js';

// The schema generator's errors carry a whole syntax tree, which Node would print.
process.on('uncaughtException', (error: Error & { format?: () => string }) => {
  console.error(error.format?.() ?? error.stack);
  process.exit(1);
});

const { version } = JSON.parse(readFileSync('package.json', 'utf8')) as { version: string };
const schemas = new Schemas();

const contracts: Record<string, object> = {
  'openapi.json': openApi(schemas, version),
  'asyncapi.json': asyncApi(version),
  'webhook_subscription.schema.json': schemas.of('WebhookSubscription'),
  'workspace.schema.json': workspaceFileSchema(schemas),
  'webhook-profiles.json': { profiles: PROFILES.map(describeProfile) },
  ...messageSchemas(schemas),
};
const files = new Map(Object.entries(contracts).map(([name, value]) => [`proto/${name}`, JSON.stringify(value)]));
files.set('docs/commands.md', await commandsPage());
files.set('docs/fields.md', fieldsPage());
files.set('docs/metrics.md', metricsPage());
files.set('docs/routes.md', routesPage());
files.set('docs/settings.md', settingsPage());
files.set('docs/vendors.md', vendorsPage());

for (const [filepath, draft] of files)
  files.set(filepath, await format(draft, { ...(await resolveConfig(filepath)), filepath }));
// Prettier has no parser for it.
files.set('deploy/proxy/Caddyfile', containersCaddyfile());

for (const [filepath, text] of files) {
  if (readIfPresent(filepath) === text) continue;
  if (process.argv.includes('--check')) {
    console.error(`${filepath} does not match the code. Run "npm run proto".`);
    process.exitCode = 1;
  } else {
    mkdirSync(dirname(filepath), { recursive: true });
    writeFileSync(filepath, text);
    console.log(`Wrote ${filepath}`);
  }
}
