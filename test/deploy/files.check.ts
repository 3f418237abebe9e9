import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, it, jest } from '@jest/globals';
import { parse } from 'yaml';
import { ROOT } from '#test/cli';
import { monitoringFile } from '#test/metrics';
import { kustomize, read } from './read.js';
import { run, runTool } from './tools.js';

jest.setTimeout(600_000);

const validator = createRequire(join(ROOT, '.ci/package.json'));

it('has alert rules that promtool accepts, and a test of each that passes', async () => {
  await runTool('promtool', 'check', 'rules', '--lint-fatal', 'deploy/monitoring/alerts.yml');
  await runTool('promtool', 'test', 'rules', 'deploy/monitoring/alerts.test.yml');
  for (const { alert } of parse(monitoringFile('alerts.yml')).groups[0].rules)
    expect(monitoringFile('alerts.test.yml')).toContain(`alertname="${alert}"`);
});

it('has a dashboard whose queries promtool can parse', async () => {
  const targets = JSON.parse(monitoringFile('dashboard.json')).panels.flatMap((panel: any) => panel.targets);
  const rules = targets.map(({ expr }: any, n: number) => ({
    record: `q${n}`,
    expr: expr.replace('$__rate_interval', '1m'),
  }));
  const dir = mkdtempSync(join(tmpdir(), 'hookwell-rules-'));
  writeFileSync(join(dir, 'rules.yml'), JSON.stringify({ groups: [{ name: 'dashboard', rules }] }));
  const said = await runTool('promtool', 'check', 'rules', join(dir, 'rules.yml'));
  rmSync(dir, { recursive: true });
  expect(said).toContain(`SUCCESS: ${targets.length} rules`);
});

it('has a Compose file that Compose accepts', async () => {
  const services = await run('sh', ['-c', 'docker compose config --services || docker-compose config --services']);
  expect(services.split('\n')).toEqual(expect.arrayContaining(['ingest', 'dispatch', 'proxy']));
});

it("has manifests that fit Kubernetes' schemas", async () => {
  const objects = await kustomize();
  expect(objects.length).toBeGreaterThan(10);
  // In a Node of its own, since the models are ES modules that only .ci/ has.
  const script = `for (const object of JSON.parse(process.argv[1]))
    new (await import('kubernetes-models/' + object.apiVersion + '/' + object.kind))[object.kind](object).validate();`;
  await run(process.execPath, ['--input-type=module', '--eval', script, JSON.stringify(objects)], join(ROOT, '.ci'));
});

const selects = ({ matchLabels = {} }: any, labels: Record<string, string>) =>
  Object.entries(matchLabels).every(([name, value]) => labels[name] === value);

it('gives each workload one disruption budget, and a drain where others connect to it', async () => {
  const objects = await kustomize();
  const workloads = objects.filter(({ spec }) => spec?.template);
  expect(workloads).toHaveLength(7);
  for (const { metadata, spec } of workloads) {
    const { labels } = spec.template.metadata;
    const budgets = objects.filter(
      (each) => each.kind === 'PodDisruptionBudget' && selects(each.spec.selector, labels),
    );
    const hasService = objects.some((each) => each.kind === 'Service' && each.spec.selector.app === labels.app);
    const drains = spec.template.spec.containers[0].lifecycle?.preStop !== undefined;
    expect([metadata.name, budgets.length, drains]).toEqual([metadata.name, 1, hasService]);
  }
});

it('has network policies that admit every connection in the Caddyfile and to NATS, and no stranger to a service', async () => {
  const objects = await kustomize();
  const labelsOf = (name: string) =>
    objects.find(({ metadata, spec }) => spec?.template && metadata.name === name)?.spec.template.metadata.labels ?? {};
  function admits(from: string, address: string): boolean {
    const [to, port] = address.split(':');
    const policies = objects.filter(
      ({ kind, spec }) => kind === 'NetworkPolicy' && selects(spec.podSelector, labelsOf(to)),
    );
    const allows = (rule: any) =>
      rule.ports.some((each: any) => each.port === Number(port)) &&
      rule.from.some((peer: any) => selects(peer.podSelector ?? {}, labelsOf(from)));
    return policies.length === 0 || policies.some(({ spec }) => spec.ingress.some(allows));
  }
  const upstreams = read('deploy/proxy/Caddyfile').match(/\b[a-z]+:\d{4}/g)!;
  const published = objects
    .filter(({ kind }) => kind === 'Service')
    .flatMap(({ metadata, spec }) => spec.ports.map(({ port }: any) => `${metadata.name}:${port}`));
  expect(published).toEqual(expect.arrayContaining(upstreams));
  expect(upstreams.filter((address) => admits('proxy', address))).toHaveLength(5);
  expect([admits('evidence', 'nats:4222'), admits('nats', 'nats:6222')]).toEqual([true, true]);
  expect(new Set([...published, 'nats:8222'].filter((address) => admits('stranger', address)))).toEqual(
    new Set(['proxy:8470', 'proxy:8471', 'nats:4222', 'ingest:8473']),
  );
});

it('has a valid Dockerfile that ends as an ordinary user', () => {
  expect(validator('dockerfile-utils').validate(read('Dockerfile'))).toEqual([]);
  expect(read('Dockerfile').split('FROM ').at(-1)).toMatch(/^USER [1-9]/m);
});

it('has a valid workflow', () => {
  expect(validator('@action-validator/core').validateWorkflow(read('.github/workflows/ci.yml')).errors).toEqual([]);
});
