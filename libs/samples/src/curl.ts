import { base64 } from '@scure/base';
import { split } from 'shlex';
import { accept, type Decision, refuse } from '#libs/model';
import type { SampleRequest } from './request.js';

const BODY_OPTIONS = ['-d', '--data', '--data-ascii', '--data-binary', '--data-raw', '--json'];

/** A short option may have its value joined to it, and switches before it: `-XPUT`, `-sSd`. */
const SHORT_OPTION = /^-[fgikLsSv]*([dFHuX])(.*)$/s;

function wordsOf(command: string): string[] | undefined {
  try {
    // Space after a continuation's backslash is invisible, and a shell would not take it.
    return split(command.replace(/\\[ \t]*(?:\r\n?|\n)/g, '\\\n')).flatMap((word) => {
      const [, letter, value] = SHORT_OPTION.exec(word) ?? [];
      return letter ? [`-${letter}`, ...(value ? [value] : [])] : word;
    });
  } catch {
    return undefined;
  }
}

/** The request that a curl command makes. Nothing is run or read, and options that do not shape it are skipped. */
export function parseCurl(command: string): Decision<SampleRequest> {
  if (/ [\^`]\r?\n| \^"/.test(command)) {
    return refuse('invalid', 'the curl command is quoted for Windows; copy it for bash, or paste the raw request');
  }
  const words = wordsOf(command);
  if (!words) return refuse('invalid', 'the curl command has a quote that is not closed');
  const request: SampleRequest = { method: '', url: '', headers: [], body: '' };
  const data: string[] = [];
  for (let index = 1; index < words.length; index++) {
    const word = words[index]!;
    const value = (): string => words[++index] ?? '';
    if (word === '-X' || word === '--request') request.method = value().toUpperCase();
    else if (word === '-H' || word === '--header') {
      const [name = '', ...rest] = value().split(':');
      request.headers.push([name.trim(), rest.join(':').trim()]);
    } else if (word === '-u' || word === '--user') {
      request.headers.push(['Authorization', `Basic ${base64.encode(new TextEncoder().encode(value()))}`]);
    } else if (BODY_OPTIONS.includes(word)) {
      data.push(value());
      if (word !== '--data-raw' && data.at(-1)!.startsWith('@')) {
        return refuse('invalid', `the curl command reads its body from a file; put the body itself after ${word}`);
      }
    } else if (['-F', '--form', '--data-urlencode'].includes(word)) {
      return refuse('invalid', `with ${word} the command does not show the body's bytes; paste the raw request`);
    } else if (/^https?:\/\//i.test(word) || (!request.url && /^[\w.:-]+\/\S*$/.test(word))) request.url = word;
  }
  if (data.length > 0 && !request.headers.some(([name]) => /^content-type$/i.test(name))) {
    request.headers.push(['Content-Type', 'application/x-www-form-urlencoded']);
  }
  return accept({ ...request, method: request.method || (data.length > 0 ? 'POST' : 'GET'), body: data.join('&') });
}
