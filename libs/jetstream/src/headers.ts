import { MsgHdrsImpl } from 'nats';

/** What CloudEvents' bindings escape in a header's value: all but printable ASCII, and space, `"` and `%`. */
const ESCAPED = /[^\x21\x23\x24\x26-\x7e]/gu;
const NOT_A_VALUE = /[^\x20-\x7e]/gu;
const PRINTABLE = /^[\x20-\x7e]*$/;

function percentEncode(character: string): string {
  return Buffer.from(character).toString('hex').toUpperCase().replace(/../g, '%$&');
}

/** For a CloudEvents attribute in a header. `decodeURIComponent` gives the text back. */
export function encodeAttribute(text: string): string {
  return text.replace(ESCAPED, percentEncode);
}

/**
 * Writes headers in one pass: the client's own class searches all the earlier ones for each that is set.
 * The names must be the caller's own. A value can be anything, and cannot end its line.
 */
export class OutgoingHeaders extends MsgHdrsImpl {
  constructor(private readonly fields: Readonly<Record<string, string>>) {
    super();
  }

  override encode(): Uint8Array {
    let text = 'NATS/1.0\r\n';
    for (const name in this.fields) {
      const value = this.fields[name]!;
      text += `${name}: ${PRINTABLE.test(value) ? value : value.replace(NOT_A_VALUE, percentEncode)}\r\n`;
    }
    return Buffer.from(`${text}\r\n`, 'latin1');
  }
}
