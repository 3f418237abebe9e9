import {
  Document,
  isAlias,
  isMap,
  isNode,
  isScalar,
  isSeq,
  LineCounter,
  type Node,
  parseDocument,
  type Scalar,
  visit,
} from 'yaml';
import { CliError, EXIT } from '../shared/failure.js';
import { safe } from '../shared/output.js';

export type Path = readonly (string | number)[];

/** Written as JSON writes a number. YAML also takes `007`, `0x1F` and `+49`, which are more likely ids than numbers. */
const PLAIN_NUMBER = /^-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?$/;

const ADVICE: Record<string, string> = {
  MULTIPLE_DOCS: 'the file must hold one YAML document; remove this "---"',
  MULTILINE_IMPLICIT_KEY:
    'expected "field: value", with a plain space after the colon; a no-break space or a ``` line is not YAML',
  BAD_SCALAR_START: 'text that starts with this character needs quotes, and a ``` line is not YAML',
  BLOCK_AS_IMPLICIT_KEY: 'this is not valid YAML; check the indentation, and put text that has ": " in quotes',
};

/** A YAML file's value, and the line of each part of it. Integers keep their digits. */
export class YamlFile {
  value: unknown;
  private readonly lines = new LineCounter();
  private readonly document: Document;

  constructor(
    readonly name: string,
    text: string,
  ) {
    // A pretty error would quote the line, and with it a secret that was put there by mistake.
    const options = { intAsBigInt: true, merge: true, prettyErrors: false, lineCounter: this.lines };
    this.document = parseDocument(text.replace(/\r\n?/g, '\n'), options);
    const [fault] = [...this.document.errors, ...this.document.warnings];
    if (fault) this.failAt(fault.pos[0], ADVICE[fault.code] ?? fault.message);
    // An alias's own `resolve` walks the whole document each time.
    const anchors = new Map<string, Node>();
    visit(this.document, {
      Value: (_key, node) => {
        if (node.anchor) anchors.set(node.anchor, node);
        if (isScalar(node)) this.readNumber(node);
      },
      Alias: (_key, node, ancestors) => {
        const target = anchors.get(node.source);
        if (!target || ancestors.includes(target))
          this.failAt(node.range?.[0], 'text that starts with "*" needs quotes, unless it names an earlier anchor');
      },
      Pair: (_key, { key, value }) => {
        if (
          isScalar(key) &&
          key.value === 'value' &&
          (value === null || (isScalar(value) && value.type === 'PLAIN' && value.source === ''))
        ) {
          this.failAt(
            key.range?.[0],
            'the value is missing; write null or "", and put text that starts with "#" in quotes',
          );
        }
      },
    });
    try {
      this.value = this.document.toJS({ maxAliasCount: 10_000 });
    } catch (error) {
      this.failAt(0, (error as Error).message);
    }
  }

  /** `FILE:LINE`. A path that leads nowhere gives the last place that it reached. */
  placeOf(path: Path): string {
    let node: unknown = this.document.contents;
    let offset = isNode(node) ? node.range?.[0] : 0;
    for (const step of path) {
      if (isAlias(node)) node = node.resolve(this.document);
      const pair = isMap(node)
        ? node.items.find(({ key }) => isScalar(key) && String(key.value) === String(step))
        : undefined;
      const marker = isSeq(node) ? node.items[Number(step)] : pair?.key;
      if (!isNode(marker)) break;
      offset = marker.range?.[0];
      node = pair ? pair.value : marker;
    }
    return this.placeAt(offset);
  }

  fail(path: Path, problem: string): never {
    throw new CliError(`${this.placeOf(path)}: ${safe(problem)}`, EXIT.usage);
  }

  private readNumber(node: Scalar): void {
    const { value, source = '' } = node;
    if (typeof value !== 'bigint' && typeof value !== 'number') return;
    if (!PLAIN_NUMBER.test(source)) {
      this.failAt(
        node.range?.[0],
        'YAML would read this as another number; put it in quotes if it is text, or write a plain number',
      );
    }
    if (Number.isSafeInteger(Number(value))) node.value = Number(value);
  }

  private placeAt(offset: number = 0): string {
    return `${this.name}:${Math.max(this.lines.linePos(offset).line, 1)}`;
  }

  private failAt(offset: number | undefined, problem: string): never {
    throw new CliError(`${this.placeAt(offset)}: ${safe(problem)}`, EXIT.usage);
  }
}

/** Where a rule's message points. It starts with the path, as in `target: url must be...` or `filters.2: ...`. */
export function pathIn(problem: string): Path {
  const [, prefix = '', rest = ''] = /^(?:([\w.]+): )?(.*)/s.exec(problem) ?? [];
  const [, field = ''] = /^(?:property |each value in )?(\S+)/.exec(rest) ?? [];
  return [...prefix.split('.'), field].filter(Boolean);
}

/** Text that a terminal would obey goes in double quotes, where the escapes that `print` makes are YAML's own. */
export function formatYaml(value: object): string {
  const document = new Document(value, { aliasDuplicateObjects: false });
  visit(document, {
    Scalar(_key, node) {
      if (typeof node.value !== 'string') return;
      const lines = node.value.split('\n');
      if (lines.some((line) => safe(line) !== line || /^\s+$|\ufeff/.test(line))) node.type = 'QUOTE_DOUBLE';
    },
    Seq(_key, node) {
      node.flow = node.items.every((item) => isScalar(item) && !String(item.value).includes('\n'));
    },
  });
  return document.toString({ lineWidth: 0, flowCollectionPadding: false, doubleQuotedAsJSON: true });
}
