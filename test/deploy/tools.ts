import { execFile } from 'node:child_process';
import { cpSync } from 'node:fs';
import { relative } from 'node:path';
import { promisify } from 'node:util';
import { findProgram } from '#cli/servers';
import { ROOT } from '#test/cli';

const TOOLS = {
  caddy: { minVersion: '2.6', versionArgs: ['version'], packages: { apt: 'caddy', conda: 'caddy', brew: 'caddy' } },
  pgbouncer: { minVersion: '1.18', packages: { apt: 'pgbouncer', conda: 'pgbouncer', brew: 'pgbouncer' } },
  promtool: { minVersion: '2.42', packages: { apt: 'prometheus', conda: 'prometheus', brew: 'prometheus' } },
  kubectl: {
    minVersion: '1.20',
    versionArgs: ['version', '--client'],
    packages: { apt: 'kubernetes-client', conda: 'kubernetes-client', brew: 'kubernetes-cli' },
  },
};

/** Found or fetched as the private servers are, so that nothing is installed or started system-wide. */
export function findTool(name: keyof typeof TOOLS) {
  return findProgram({ name, ...TOOLS[name] }, (message) => void process.stderr.write(`${message}\n`));
}

/** Gives what it printed, and throws with that if it fails. */
export async function run(command: string, args: string[], cwd = ROOT, env?: NodeJS.ProcessEnv): Promise<string> {
  const options = { cwd, env: { ...process.env, ...env }, maxBuffer: 2 ** 26 };
  const { stdout } = await promisify(execFile)(command, args, options).catch((error) => {
    throw new Error(`${error.message}\n${error.stdout}`);
  });
  return stdout;
}

export async function runTool(name: keyof typeof TOOLS, ...args: string[]): Promise<string> {
  const { path, env } = await findTool(name);
  return run(path, args, ROOT, env);
}

/** The checkout as a fresh clone would have it, or those of its top-level entries that are wanted. */
export function copySources(to: string, isWanted = (_entry: string) => true): void {
  const filter = (path: string) => {
    const parts = relative(ROOT, path).split('/');
    return parts[0] === '' || (isWanted(parts[0]) && !parts.some((part) => /^(\.git|node_modules|dist)$/.test(part)));
  };
  cpSync(ROOT, to, { recursive: true, filter });
}
