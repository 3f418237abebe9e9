import type { Command } from 'commander';

type Group = Record<string, [summary: string, load: () => Promise<{ define(command: Command): void }>]>;

/** Every command, under its heading and in the order of the help. Only the chosen command's file is loaded. */
export const COMMANDS: Record<string, Group> = {
  Start: {
    up: ['run everything', () => import('./up.js')],
    add: ["get a URL for a vendor's webhooks", () => import('./add.js')],
    send: ['post a signed sample event', () => import('./send.js')],
    console: ['print a link that signs in to the console', () => import('./console.js')],
    login: ["sign in through the team's identity provider", () => import('./login.js')],
    logout: ['end that session', () => import('./logout.js')],
    status: [
      'count what was admitted, ignored, refused and failed, and list what needs attention',
      () => import('./status.js'),
    ],
    doctor: ['check the installation, and say what to do about each fault', () => import('./doctor.js')],
  },
  'See what happened': {
    tail: ['print events as they arrive, and runs as they change', () => import('./tail.js')],
    receipts: [
      'list what became of each event, and show one down to its attempts and body',
      () => import('./receipts.js'),
    ],
    find: ['find the events that mention a text, and what became of them', () => import('./find.js')],
    refusals: ['say why requests were refused, and which were duplicates', () => import('./refusals.js')],
    audit: ['list who changed, retried or read what, newest first', () => import('./audit.js')],
  },
  'Route and deliver events': {
    routines: ['make, change, try and pause routines, which say where events go', () => import('./routines.js')],
    runs: ['retry, replay, cancel or backfill runs', () => import('./runs.js')],
    listen: ['post events to a local URL', () => import('./listen.js')],
    work: ["pipe each run's prompt to a command", () => import('./work.js')],
    subscribers: ['let a program read one workspace from the broker', () => import('./subscribers.js')],
    mcp: ['give an agent tools to propose routines and read their history', () => import('./mcp.js')],
  },
  'Manage sources': {
    sources: ['list, show, change and remove sources', () => import('./sources.js')],
    vendors: ['list the vendors whose webhooks can be verified', () => import('./vendors.js')],
    senders: ['define a sender of your own, and try it on a sample request', () => import('./senders.js')],
    rotate: ["replace a source's secret", () => import('./rotate.js')],
    held: ['list, release or discard what arrived under an expired key', () => import('./held.js')],
    'seal-webhook-key': ["seal a vendor's secret for the REST API", () => import('./seal-webhook-key.js')],
  },
  'Manage workspaces': {
    apply: ['make the workspace match a YAML file', () => import('./apply.js')],
    export: ["write the workspace's sources and routines as YAML", () => import('./export.js')],
    erase: ["erase a person's data: the bodies of the events that mention a text", () => import('./erase.js')],
    workspaces: ['list, make and delete workspaces', () => import('./workspaces.js')],
    members: ['say who may sign in, and with which role', () => import('./members.js')],
    tokens: ['list, make and revoke tokens', () => import('./tokens.js')],
  },
  'Run in production': {
    service: ['write the systemd units and the Caddyfile for one server', () => import('./service.js')],
    serve: ['run the named services in one process', () => import('./serve.js')],
    secrets: ['write the secrets for a deployment of separate services', () => import('./secrets.js')],
    relay: ['run the public relay for gateways that cannot be reached', () => import('./relay.js')],
    local: ['print a value from local.json, for scripts', () => import('./local.js')],
    ledger: ["export a workspace's ledger, or check it", () => import('./ledger.js')],
    rebuild: ['make the receipts again from the ledger', () => import('./rebuild.js')],
    kek: ['replace the key-encryption key', () => import('./kek.js')],
    backup: ['back up a private installation', () => import('./backup.js')],
    restore: ['restore a backup into an empty data folder', () => import('./restore.js')],
  },
};
