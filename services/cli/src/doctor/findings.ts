import type { Concern } from '#libs/api';
import { commandInWorkspace, print, safe } from '../shared/output.js';

export interface Finding {
  severity: 'ok' | Concern['severity'];
  name: string;
  detail: string;
  advice?: string;
}

const WIDTH = 'warning  '.length;

/** The server's words, and the command that goes with them. */
export function concernFinding({ severity, name, detail, advice, command }: Concern): Finding {
  return { severity, name, detail, advice: command ? `${advice} Run: ${commandInWorkspace(command)}` : advice };
}

export function printFindings(findings: readonly Finding[]): void {
  for (const { severity, name, detail, advice } of findings) {
    print(severity.padEnd(WIDTH) + safe(`${name}: ${detail}`));
    if (advice) print(' '.repeat(WIDTH) + safe(advice));
  }
}
