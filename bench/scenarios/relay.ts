import { randomUUID } from 'node:crypto';
import { freePort } from '#cli/servers';
import { plainContender, startHookwell } from '../contenders/hookwell/contender.js';
import { CLI, install } from '../contenders/hookwell/installation.js';
import { Child } from '../harness/child.js';
import { printGoal } from '../harness/report.js';
import { compare } from '../harness/rounds.js';
import type { Contender, Scenario } from '../harness/scenario.js';
import type { Scope } from '../harness/scope.js';

async function startRelayed(scope: Scope): Promise<Contender> {
  const [port, token] = [await freePort(), randomUUID()];
  const hookwell = await install(scope, 'Relayed', {
    HOOKWELL_RELAY_URL: `http://127.0.0.1:${port}`,
    HOOKWELL_RELAY_TOKEN: token,
  });
  const env = { ...hookwell.env, HOOKWELL_RELAY_PORT: String(port), HOOKWELL_RELAY_ACCOUNTS: `bench:${token}` };
  const relay = new Child(scope, process.execPath, [CLI, 'relay'], env);
  const registered = async (): Promise<boolean> => (await hookwell.api().call('readInfo', {})).gateway_url !== null;
  await relay.until('the gateway has registered', registered);
  const contender = await plainContender(scope, hookwell, 1024);
  return { ...contender, port, processes: () => ({ ...contender.processes(), relay: relay.pid }) };
}

export const scenario: Scenario = {
  summary: '1 KB events through a relay on the same machine, against direct ones',
  async run(scope, { rounds, events = 16_000 }) {
    const contenders = [await startHookwell(scope, 1024, 'Direct'), await startRelayed(scope)] as const;
    const [direct, relayed] = await compare(contenders, { rounds, events });
    const [one, oneRelayed] = await compare(contenders, { rounds, events: Math.min(events, 500), connections: 1 });
    printGoal('relayed rate against direct', relayed.perSecond / direct.perSecond, { atLeast: 0.6 });
    printGoal('time that the relay adds to one request', oneRelayed.p50Ms - one.p50Ms, { atMost: 1 }, ' ms');
  },
};
