import type { Info } from '#libs/api';
import { permits } from '#libs/model';
import { type Client, networkCause } from '../shared/client.js';
import { commandName } from '../shared/output.js';
import { concernFinding, type Finding } from './findings.js';

const TIMEOUT_MS = 5000;
const MAX_CLOCK_SKEW_S = 60;

interface Probe {
  finding: Finding;
  /** Absent if nothing answered. */
  response?: Response;
}

/** Asks a listener whether it is ready. It says what it is waiting for. */
export async function probe(name: string, url: string, advice: string): Promise<Probe> {
  let response: Response;
  try {
    response = await fetch(`${url}/readyz`, { signal: AbortSignal.timeout(TIMEOUT_MS), redirect: 'manual' });
  } catch (error) {
    return {
      finding: { severity: 'problem', name, detail: `No answer from ${url} (${networkCause(error)}).`, advice },
    };
  }
  const said = (await response.json().catch(() => null)) as { status?: string; detail?: string } | null;
  if (said?.status === 'ready') return { response, finding: { severity: 'ok', name, detail: `${url} is ready` } };
  const finding: Finding =
    response.status >= 500
      ? { severity: 'problem', name, detail: `${url} is not ready: ${said?.detail ?? `HTTP ${response.status}`}.` }
      : {
          severity: 'warning',
          name,
          detail: `${url}/readyz answers ${response.status}, and not as Hookwell does.`,
          advice: 'Either it is another program, or a proxy does not pass that path on.',
        };
  return { response, finding };
}

export function* checkClock(response: Response, nowMs: number): Generator<Finding> {
  const aheadS = Math.round((nowMs - Date.parse(response.headers.get('date') ?? '')) / 1000);
  if (!(Math.abs(aheadS) > MAX_CLOCK_SKEW_S)) return;
  const detail = `This machine's is ${Math.abs(aheadS)} s ${aheadS > 0 ? 'ahead of' : 'behind'} the server's.`;
  yield { severity: 'warning', name: 'Clock', detail, advice: 'Signed times are refused past 5 minutes. Turn on NTP.' };
}

async function* checkListeners({ target: { local } }: Client, info: Info): AsyncGenerator<Finding> {
  const log = "Look at the server's log.";
  const gateway = local?.gateway_url ?? info.gateway_url;
  if (gateway) yield (await probe('Gateway', gateway, `Senders cannot deliver. ${log}`)).finding;
  if (info.gateway_url === null) {
    yield { severity: 'problem', name: 'Relay', detail: 'The gateway has not signed in to its relay.', advice: log };
  } else if (info.gateway_url !== gateway) {
    yield (await probe('Public URL', info.gateway_url, 'Check the proxy, tunnel or relay in front of it.')).finding;
  }
  yield (await probe('Runs API', info.runs_url, `Workers need it. Check HOOKWELL_RUNS_URL. ${log}`)).finding;
}

/** Of a server that answers. It throws where the server refuses the token. */
export async function* checkServer(client: Client): AsyncGenerator<Finding> {
  const { workspaceId } = client.target;
  const input = (): { signal: AbortSignal } => ({ signal: AbortSignal.timeout(TIMEOUT_MS) });
  const { workspaces, actor } = await client.call('listWorkspaces', input());
  yield { severity: 'ok', name: 'Token', detail: `"${actor.name}", with the role ${actor.role}` };
  yield* checkListeners(client, await client.call('readInfo', input()));
  if (!workspaces.some(({ workspace_id }) => workspace_id === workspaceId)) {
    const advice = `Set HOOKWELL_WORKSPACE to one that "${commandName()} workspaces" lists.`;
    return yield { severity: 'problem', name: 'Workspace', detail: `The token reaches no ${workspaceId}.`, advice };
  }
  if (!permits(actor.role, 'workspace.read')) return;
  const { concerns } = await client.call('listConcerns', input());
  if (concerns.length === 0)
    yield { severity: 'ok', name: 'Workspace', detail: `nothing in ${workspaceId} needs attention` };
  yield* concerns.map(concernFinding);
}
