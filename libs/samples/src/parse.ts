import { accept, type Decision, refuse } from '#libs/model';
import { parseCurl } from './curl.js';
import { headerOf, MAX_SAMPLE_BYTES, type SampleRequest } from './request.js';

const REQUEST_LINE = /^([A-Z]+)\s+(\S+)(?:\s+HTTP\/[\d.]+)?$/;

/** HTTP/2's `:path` and its like start with a colon. */
const HEADER_LINE = /^(:?[\w.-]+)\s*:(.*)$/;

const EXPECTED = 'paste a curl command, or a raw HTTP request: its first line, its headers, an empty line and its body';

function parseHttp(text: string): Decision<SampleRequest> {
  const request: SampleRequest = { method: 'POST', url: '', headers: [], body: '' };
  for (const { 0: whole, index } of text.matchAll(/[^\r\n]*(?:\r\n?|\n|$)/g)) {
    const line = whole.trim();
    const start = index === 0 && REQUEST_LINE.exec(line);
    const header = HEADER_LINE.exec(line);
    if (start) [request.method, request.url] = [start[1]!, start[2]!];
    else if (header) request.headers.push([header[1]!, header[2]!.trim()]);
    else if (line === '' || /^[{[<]/.test(line)) {
      request.body = text.slice(line === '' ? index + whole.length : index);
      break;
    } else {
      const number = text.slice(0, index).split(/\r\n?|\n/).length;
      return refuse('invalid', `line ${number} of the sample is not a header; ${EXPECTED}`);
    }
  }
  if (request.headers.length === 0 && !request.url) return refuse('invalid', `the sample has no headers; ${EXPECTED}`);
  const target = headerOf(request, ':path') ?? request.url;
  const host = headerOf(request, 'host') ?? headerOf(request, ':authority');
  return accept({
    ...request,
    method: headerOf(request, ':method') ?? request.method,
    url: host && target.startsWith('/') ? `https://${host}${target}` : target,
  });
}

/** Reads a request as people paste it. A refusal never quotes it, since it may hold a credential. */
export function parseSample(pasted: string): Decision<SampleRequest> {
  if (pasted.length > MAX_SAMPLE_BYTES) return refuse('invalid', `the sample is larger than ${MAX_SAMPLE_BYTES} bytes`);
  const bare = pasted.trimStart();
  const text = bare.startsWith('```') ? bare.trimEnd().replace(/^```.*\s*|```$/g, '') : bare;
  const prompt = /^(?:[$%>]\s+)?(?=curl(?:\.exe)?\s)/.exec(text);
  return prompt ? parseCurl(text.slice(prompt[0].length)) : parseHttp(text);
}
