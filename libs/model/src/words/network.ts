/** What happened, with the codes that Node.js and undici give it. */
const FAILURES: [words: string, codes: string[]][] = [
  ['the connection was refused', ['ECONNREFUSED']],
  ['the other side closed the connection', ['UND_ERR_SOCKET', 'ECONNRESET', 'ECONNABORTED', 'EPIPE']],
  ['the host name is unknown', ['ENOTFOUND', 'ENODATA']],
  ['the host name could not be looked up', ['EAI_AGAIN', 'EAI_FAIL', 'ESERVFAIL', 'EREFUSED', 'ETIMEOUT']],
  ['there is no route to the host', ['EHOSTUNREACH', 'EHOSTDOWN', 'ENETUNREACH', 'ENETDOWN', 'EADDRNOTAVAIL']],
  ['the connection timed out', ['ETIMEDOUT', 'UND_ERR_CONNECT_TIMEOUT']],
  ['the reply took too long', ['UND_ERR_HEADERS_TIMEOUT', 'UND_ERR_BODY_TIMEOUT']],
  ["the reply's headers are too large", ['UND_ERR_HEADERS_OVERFLOW']],
  ['the reply is not as long as it said', ['UND_ERR_RES_CONTENT_LENGTH_MISMATCH']],
  ['the reply is not valid HTTP', ['HTTPParserError', 'HPE_']],
  ['the request was cancelled', ['UND_ERR_ABORT', 'UND_ERR_CLOSED', 'UND_ERR_DESTROYED', 'ABORT_ERR', 'AbortError']],
  ['this machine does not allow the connection', ['EACCES', 'EPERM']],
  ['this machine has too many open files', ['EMFILE', 'ENFILE']],
];

/** Says why a request got no answer. Undefined for a code that it does not know. */
export function networkFailureInWords(code: string): string | undefined {
  return FAILURES.find(([, codes]) => codes.some((known) => code.startsWith(known)))?.[0];
}
