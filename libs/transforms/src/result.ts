// Checks what a transform returned. The text comes from the sandbox, so it may be anything.
import { isJsonObject, type JsonValue, parseJsonText } from '#libs/model';
import { headersProblem, isFraming } from '#libs/targets';
import { headersIn, textOf } from './event.js';
import { limitsFor } from './limits.js';
import { failure, type TransformInput, type TransformResult } from './types.js';

const MAX_PATH_LENGTH = 2048;
const MAX_QUERY_LENGTH = 16 * 1024;

/** URLs read `%2e` as a dot, and a backslash as a slash. */
const DOT_SEGMENT = /\/(?:\.|%2e){1,2}(?:\/|$)/i;
const NOT_IN_A_PATH = /[?#\\\p{Cc}]/u;

class BadResult extends Error {}

function scalarText(value: JsonValue, field: string): string {
  if (typeof value === 'object') throw new BadResult(`${field} must be text, a number, true or false`);
  return String(value);
}

/** Those that frame or sign a request are left out, so that a transform can pass on any headers it was given. */
function headersOf(given: JsonValue, usual: Record<string, string>): Record<string, string> {
  if (given === null) return usual;
  if (!isJsonObject(given)) throw new BadResult('headers must be an object');
  const headers = new Map(Object.entries(usual));
  const added = new Map<string, string>();
  for (const [spelling, value] of Object.entries(given)) {
    const name = spelling.toLowerCase();
    if (value === null) headers.delete(name);
    else if (!isFraming(name) && value !== usual[name]) added.set(name, scalarText(value, `headers: ${name}`));
  }
  const problem = headersProblem(Object.fromEntries(added), isFraming);
  if (problem) throw new BadResult(`headers: ${problem}`);
  return Object.fromEntries([...headers, ...added]);
}

function pathOf(given: JsonValue): string | undefined {
  if (given === null || given === '') return undefined;
  if (typeof given !== 'string' || given.length > MAX_PATH_LENGTH) {
    throw new BadResult(`path must be text of at most ${MAX_PATH_LENGTH} characters`);
  }
  const path = given.startsWith('/') ? given : `/${given}`;
  if (DOT_SEGMENT.test(path)) throw new BadResult('path cannot have "." or ".." as a segment');
  if (NOT_IN_A_PATH.test(path)) {
    throw new BadResult('path cannot have "?", "#", "\\" or control characters; use query, or encodeURIComponent');
  }
  return path;
}

function queryOf(given: JsonValue): string | undefined {
  if (typeof given !== 'string' && !isJsonObject(given)) throw new BadResult('query must be an object, or text');
  const parameters = new URLSearchParams(typeof given === 'string' ? given : '');
  for (const [name, values] of typeof given === 'string' ? [] : Object.entries(given)) {
    for (const value of Array.isArray(values) ? values : [values]) {
      if (value !== null) parameters.append(name, scalarText(value, `query: ${name}`));
    }
  }
  const query = parameters.toString();
  if (query.length > MAX_QUERY_LENGTH) throw new BadResult(`query may have ${MAX_QUERY_LENGTH} characters`);
  return query || undefined;
}

/** The event's own text keeps its type. */
function typeOfText(text: string, input: TransformInput): string {
  const own = text === textOf(input) && input.headers['content-type'];
  return own || (/^\s*[[{]/.test(text) && parseJsonText(text).ok ? 'application/json' : 'text/plain; charset=utf-8');
}

/** Takes the two lines that the prelude's `run` gives. */
export function decodeResult(encoded: string, input: TransformInput): TransformResult {
  const lineEnd = encoded.indexOf('\n');
  const fields = parseJsonText(encoded.slice(0, lineEnd));
  const [problem, headers = null, path = null, query = null] =
    fields.ok && Array.isArray(fields.value) ? fields.value : ['result'];
  if (problem === 'body') return failure('the result has no body; return { body }, or null to cancel the run');
  if (problem !== null) return failure('it must return an object such as { body }, or null to cancel the run');

  const json = encoded.slice(lineEnd + 1);
  const isText = json.startsWith('"');
  const body = isText ? (JSON.parse(json) as string) : json;
  const [bytes, { resultBytes }] = [Buffer.byteLength(body), limitsFor(input.body.length)];
  if (bytes > resultBytes) return failure(`the body has ${bytes} bytes, and for this event it may have ${resultBytes}`);
  const usual = { ...headersIn(input), 'content-type': isText ? typeOfText(body, input) : 'application/json' };
  try {
    return {
      status: 'transformed',
      value: {
        body,
        headers: headersOf(headers, usual),
        path: pathOf(path),
        query: query === null ? input.query : queryOf(query),
      },
    };
  } catch (error) {
    if (error instanceof BadResult) return failure(error.message);
    throw error;
  }
}
