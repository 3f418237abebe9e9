import { CONSOLE_SECTIONS, ROUTES } from '#libs/api';
import type { Server } from './server.js';

/** The parts of the REST API that `subscriptions` does not answer. */
const RECEIPTS_PATHS =
  '^/api/v1/(receipts-rebuild|set-aside|ledger-key|workspaces/[^/]+/(receipts|receipt-changes|route-decisions|refusals|counts|attention|ledger|held|connections/[^/]+/webhooks/[^/]+/held))(/|$)';
const DISPATCH_PATHS = '^/api/v1/workspaces/[^/]+/(connections/[^/]+/catch-up|runs|bodies|transforms)(/|$)';

const UPSTREAM = `(hookwell_upstream) {
	trusted_proxies {$TRUSTED_PROXIES}
	lb_try_duration 2s
	transport http {
		# Shorter than the services' 75 s, so that no request meets a closing connection.
		keepalive 60s
	}
}`;

/** Retrying the request itself would not do: Caddy 2.6 closes its body at the first failure to connect. */
function waitWhileRestarting(metricsAddress: string): string {
  return `# Holds each request, unread, until the metrics port answers. A stopping Hookwell closes that
	# port a second before the others, so a request is either served or waits for the next start.
	forward_auth ${metricsAddress} {
		uri /healthz?
		lb_try_duration 60s
		lb_try_interval 100ms
	}`;
}

function proxy(...matcherAndAddress: string[]): string {
  return `reverse_proxy ${matcherAndAddress.join(' ')} {
		import hookwell_upstream
	}`;
}

/** For Compose and Kubernetes, where each service has a host name and the API has a port of its own. */
export function containersCaddyfile(): string {
  return `# Written by "npm run proto" from services/cli/src/service/caddyfile.ts.
{
	admin off
}

${UPSTREAM}

# The public side: webhooks and nothing else. Give it a host name, and Caddy gets a certificate.
{$GATEWAY_SITE::8470} {
	${waitWhileRestarting('ingest:8473')}
	${proxy('ingest:8470')}
}

# The REST API and the console.
:8471 {
	respond /proxyz 200

	@receipts path_regexp ${RECEIPTS_PATHS}
	${proxy('@receipts', 'receipts:8471')}

	@dispatch path_regexp ${DISPATCH_PATHS}
	${proxy('@dispatch', 'dispatch:8472')}

	${proxy('subscriptions:8471')}
}
`;
}

/** For `up` under one name. It has no global options, so another Caddyfile can import it. */
export function serverCaddyfile({ domain, ports }: Server): string {
  const at = (port: number): string => `127.0.0.1:${port}`;
  // Not all of /api/v1, since a source's own path may be there.
  const resources = new Set(Object.values(ROUTES).map(({ path }) => path.split('/')[3]!));
  return `${UPSTREAM}

${domain} {
	${waitWhileRestarting(at(ports.metricsPort))}

	@dispatch path_regexp ${DISPATCH_PATHS}
	@api path_regexp ^/api/v1/(${[...resources].join('|').replaceAll('.', '[.]')})(/|$)
	@console {
		method GET HEAD
		path_regexp ^/($|(assets|${CONSOLE_SECTIONS.join('|')})(/|$))
	}

	handle @dispatch {
		${indent(proxy(at(ports.runsPort)))}
	}
	handle @api {
		${indent(proxy(at(ports.apiPort)))}
	}
	handle @console {
		${indent(proxy(at(ports.apiPort)))}
	}
	handle {
		# A source's fixed response can be HTML, which must not run with the console's origin.
		header Content-Security-Policy sandbox
		${indent(proxy(at(ports.gatewayPort)))}
	}
}
`;
}

function indent(block: string): string {
  return block.replaceAll('\n', '\n\t');
}
