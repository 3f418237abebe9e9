import type { SentRequest } from '#libs/api';

/** What a terminal might obey or hide when it is pasted, even between quotes. */
const NOT_FOR_PASTING = /(?!\n)[\p{Cc}\p{Cf}]/gu;

function quote(text: string): string {
  return `'${text.replace(NOT_FOR_PASTING, ' ').replaceAll("'", "'\\''")}'`;
}

function base64Of(text: string): string {
  return btoa(Array.from(new TextEncoder().encode(text), (byte) => String.fromCharCode(byte)).join(''));
}

/** A command for a POSIX shell that sends the request again. Undefined for a worker's, or if the body is not whole. */
export function curlOf({ method, url, headers, body, whole }: SentRequest): string | undefined {
  if (!method || !url || !whole) return undefined;
  const isPlain = body.search(NOT_FOR_PASTING) < 0;
  const command = [
    `curl --globoff -X ${method} ${quote(url)}`,
    ...Object.entries(headers).map(([name, value]) => `-H ${quote(`${name}: ${value}`)}`),
    isPlain ? `--data-raw ${quote(body)}` : '--data-binary @-',
  ].join(' \\\n  ');
  return isPlain ? command : `echo ${base64Of(body)} | base64 -d | ${command}`;
}
