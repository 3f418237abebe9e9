/** Twice the longest entry. */
const MAX_LINE_LENGTH = 2_000_000;

/**
 * A stream's lines, a chunk's worth at a time. An overlong line ends it. `readline` would do, but it has no bound,
 * and newer versions also break at U+2028, which an entry may hold.
 */
export async function* linesOf(input: AsyncIterable<Uint8Array>): AsyncGenerator<string[]> {
  const decoder = new TextDecoder();
  let rest = '';
  for await (const chunk of input) {
    const lines = (rest + decoder.decode(chunk, { stream: true })).split('\n');
    rest = lines.pop()!;
    yield lines;
    if (rest.length > MAX_LINE_LENGTH) break;
  }
  yield [rest];
}
