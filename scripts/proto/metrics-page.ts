import { readFileSync } from 'node:fs';
import { parse } from 'yaml';
import { CAUSES } from '#libs/model';
import { METRICS } from '#libs/runtime';
import { code, escaped, page, table } from './markdown.js';

const RULES_FILE = 'deploy/monitoring/alerts.yml';

interface AlertRule {
  alert: string;
  for?: string;
  labels: { severity: string };
  annotations: { summary: string };
}

export function metricsPage(): string {
  const { groups } = parse(readFileSync(RULES_FILE, 'utf8')) as { groups: { rules: AlertRule[] }[] };
  const metrics = Object.entries(METRICS).map(([name, metric]) => [
    code(name),
    metric.type,
    'label' in metric ? code(metric.label) : '',
    escaped(metric.help),
  ]);
  const rules = groups
    .flatMap((group) => group.rules)
    .map((rule) => [
      code(rule.alert),
      rule.labels.severity,
      rule.for ?? '',
      escaped(rule.annotations.summary.replace(/\{\{ \$labels\.(\w+) \}\}/g, '`{$1}`')),
    ]);
  const causes = Object.entries(CAUSES).map(([name, { title, advice }]) => [code(name), title, escaped(advice)]);
  return page(`libs/runtime/src/metrics, ${RULES_FILE} and libs/model/src/words`, 'Metrics and refusals', [
    '[monitoring.md](monitoring.md) says how to collect them.',
    '## Metrics',
    table(['Metric', 'Type', 'Label', 'Says'], metrics),
    '## Prometheus rules',
    table(['Alert', 'Severity', 'After', 'Says'], rules),
    '## Causes of refusals',
    table(['Cause', 'Means', 'What to do'], causes),
  ]);
}
