import { SETTINGS } from '#libs/runtime';
import type { Server } from './server.js';

const KEPT_BACKUPS = 7;

/** What `ProtectHome` and `PrivateTmp` hide from the units. */
export const HIDDEN_FOLDERS = /^\/(home|root|run\/user|tmp|var\/tmp)\//;

/** The data and cache folders are the defaults under this home, so `sudo -Hu hookwell hookwell ...` finds them too. */
const ACCOUNT = `User=hookwell
Environment=HOME=/var/lib/hookwell
# Settings of your own, which win over those here.
EnvironmentFile=-/etc/hookwell.env`;

/** Without `MemoryDenyWriteExecute`, which Node's compiler cannot run under, or `ProcSubset`, which hides the boot id. */
const HARDENING = `UMask=0077
StateDirectoryMode=0700
CapabilityBoundingSet=
NoNewPrivileges=yes
LockPersonality=yes
PrivateDevices=yes
PrivateTmp=yes
ProtectClock=yes
ProtectControlGroups=yes
ProtectHome=yes
ProtectHostname=yes
ProtectKernelLogs=yes
ProtectKernelModules=yes
ProtectKernelTunables=yes
ProtectProc=invisible
ProtectSystem=strict
RestrictAddressFamilies=AF_UNIX AF_INET AF_INET6 AF_NETLINK
RestrictNamespaces=yes
RestrictRealtime=yes
RestrictSUIDSGID=yes
SystemCallArchitectures=native
SystemCallFilter=@system-service
SystemCallErrorNumber=EPERM`;

/** systemd expands `%` in every word of a command, and `$` in all but the program's path. */
function commandLine([node, cli]: Server['program'], args: string): string {
  const words = [node, cli.replaceAll('$', '$$$$')].map((path) => JSON.stringify(path).replaceAll('%', '%%'));
  return `${words.join(' ')} ${args}`;
}

function environmentOf({ domain, ports }: Server): string {
  const url = `https://${domain}`;
  const values = { publicUrl: url, apiUrl: url, runsUrl: url, trustedProxies: '127.0.0.1/32', ...ports };
  return Object.entries(values)
    .map(([key, value]) => `Environment=${SETTINGS[key as keyof typeof values].name}=${value}`)
    .join('\n');
}

export function serviceUnit(server: Server): string {
  return `[Unit]
Description=Hookwell webhook gateway
Wants=network-online.target
After=network-online.target
StartLimitIntervalSec=0

[Service]
Type=notify
NotifyAccess=all
ExecStart=${commandLine(server.program, 'up')}
${environmentOf(server)}
${ACCOUNT}
StateDirectory=hookwell
Restart=always
RestartSec=2
# The first start may fetch PostgreSQL and nats-server, and a later one may migrate.
TimeoutStartSec=15min
# Only "up" gets the signal. It stops its processes in order, and starts again one that was killed.
KillMode=mixed
OOMPolicy=continue
TimeoutStopSec=3min

${HARDENING}

[Install]
WantedBy=multi-user.target
`;
}

export function backupUnit({ program }: Server): string {
  return `[Unit]
Description=Back up Hookwell
# On its own it would start the database, and keep Hookwell from starting meanwhile.
Requisite=hookwell.service
After=hookwell.service

[Service]
Type=oneshot
ExecStart=${commandLine(program, `backup --keep ${KEPT_BACKUPS} /var/lib/hookwell-backups`)}
${ACCOUNT}
StateDirectory=hookwell-backups
Nice=10

${HARDENING}
`;
}

export const BACKUP_TIMER = `[Unit]
Description=Back up Hookwell daily

[Timer]
OnCalendar=03:00
RandomizedDelaySec=1h
Persistent=yes

[Install]
WantedBy=timers.target
`;
