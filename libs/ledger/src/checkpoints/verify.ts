import type { KeyObject } from 'node:crypto';
import { EMPTY_HEAD, follows, type Head } from '../chain.js';
import { sequenceOf } from '../events.js';
import { isStatement, openStatement, type Statement } from './statement.js';

const SEQUENCE = /"sequence":"(\d{16})"/;
const ID = /"id":"([\w-]{1,64})"/;

export interface Break {
  intact: false;
  kind: 'changed' | 'removed' | 'reordered' | 'rewritten' | 'signature' | 'cut_off' | 'unreadable';
  /** The first entry that cannot be trusted. */
  position: number;
  /** The line of the export at which it showed, from 1. */
  line: number;
  detail: string;
}

export interface Whole {
  intact: true;
  workspace_id: string;
  entries: number;
  checkpoints: number;
  /** How many entries retention had taken from the start. */
  expired: number;
  exported_at: string;
}

export type Finding = Whole | Break;

function positionIn(line: string): number {
  return Number(SEQUENCE.exec(line)?.[1]);
}

function entryName(position: number, line: string): string {
  const id = ID.exec(line)?.[1];
  return id ? `entry ${position} (${id})` : `entry ${position}`;
}

function span(first: number, last: number): string {
  return last > first ? `entries ${first} to ${last} were` : `entry ${first} was`;
}

/** Checks an export line by line, in constant memory. */
class Verifier {
  broken?: Break;
  private lineNumber = 0;
  private head: Head = EMPTY_HEAD;
  /** The end of what checkpoints vouch for. */
  private signed: Head = EMPTY_HEAD;
  private expired = 0;
  private checkpoints = 0;
  private end?: Statement;
  private workspaceId?: string;
  /** The chain's hash where the earlier export ended. A rewritten chain need not have a checkpoint there. */
  private hashAtEarlier?: string;

  constructor(
    private readonly key: KeyObject,
    private readonly earlier?: Statement,
  ) {}

  /** After an entry is missed, the rest is still read: it may only have been moved. */
  get finished(): boolean {
    return this.broken !== undefined && this.broken.kind !== 'removed';
  }

  take(line: string): void {
    this.lineNumber++;
    if (line === '' || this.finished) return;
    if (this.broken) this.lookForMissed(this.broken.position, line);
    else if (this.end) this.fail('changed', `line ${this.lineNumber} was added after the signed end`);
    else if (isStatement(line)) this.takeStatement(line);
    else this.takeEntry(line);
    if (this.head.position === this.earlier?.position) this.hashAtEarlier = this.head.hash;
  }

  conclude(): Finding {
    const { broken, end, earlier, head, expired, checkpoints } = this;
    if (broken) return broken;
    if (!end) return this.fail('cut_off', `the export stops after entry ${head.position}, without its signed end`);
    if (earlier && earlier.workspace_id !== end.workspace_id)
      return this.fail('unreadable', `the earlier export is of ${earlier.workspace_id}, not of ${end.workspace_id}`);
    if (earlier && (this.hashAtEarlier ?? earlier.chainhash) !== earlier.chainhash)
      return this.fail('rewritten', `the chain up to entry ${earlier.position} differs from the earlier export's`, 1);
    if (earlier && earlier.position > end.position)
      return this.fail('cut_off', `${span(end.position + 1, earlier.position)} in the earlier export, and cut off`);
    const { workspace_id, signed_at: exported_at } = end;
    return { intact: true, workspace_id, entries: head.position - expired, checkpoints, expired, exported_at };
  }

  private fail(kind: Break['kind'], detail: string, position = this.head.position + 1): Break {
    return (this.broken = { intact: false, kind, position, line: this.lineNumber, detail });
  }

  private takeEntry(line: string): void {
    const expected = this.head.position + 1;
    const hash = follows(this.head.hash, line);
    const position = positionIn(line);
    if (hash && position === expected) {
      this.head = { position, hash };
    } else if (this.lineNumber === 1 && !position) {
      this.fail('unreadable', 'this is not a ledger export in UTF-8');
    } else if (!position || position === expected || this.isRenumbered(line, expected)) {
      const before = this.head.position > this.signed.position ? ', or the one before it was, with its hash' : '';
      this.fail('changed', `${entryName(expected, line)} was changed${before}`);
    } else if (position > expected) {
      this.fail('removed', `${span(expected, position - 1)} removed`);
    } else {
      this.fail('reordered', `${entryName(position, line)} comes again after entry ${expected - 1}`, position);
    }
  }

  private isRenumbered(line: string, expected: number): boolean {
    return follows(this.head.hash, line.replace(SEQUENCE, `"sequence":"${sequenceOf(expected)}"`)) !== undefined;
  }

  private lookForMissed(position: number, line: string): void {
    if (positionIn(line) === position) this.fail('reordered', `${entryName(position, line)} is out of order`, position);
  }

  private takeStatement(line: string): void {
    const { head, signed } = this;
    const unsigned = signed.position + 1;
    const statement = openStatement(this.key, line);
    if (!statement) {
      const detail = `the checkpoint after entry ${head.position} was changed, or is not signed with this key`;
      return void this.fail('signature', detail, unsigned);
    }
    const { hookwell: kind, position, chainhash: hash, previous = statement } = statement;
    // One key signs for every workspace, so one's ledger could otherwise be passed off as another's.
    if (statement.workspace_id !== (this.workspaceId ??= statement.workspace_id)) {
      const detail = `the checkpoints are of two workspaces, ${this.workspaceId} and ${statement.workspace_id}`;
      return void this.fail('rewritten', detail, 1);
    }
    if (kind === 'start' && head.position === 0) {
      this.head = this.signed = { position, hash };
      this.expired = position;
    } else if (position > head.position) {
      this.fail('removed', `${span(head.position + 1, position)} removed`);
    } else if (position < head.position) {
      this.fail('reordered', `the checkpoint of entry ${position} stands after entry ${head.position}`, position + 1);
    } else if (hash !== head.hash) {
      this.fail('rewritten', `${span(unsigned, position)} rewritten: the chain is not the signed one`, unsigned);
    } else if (previous.position !== signed.position || previous.chainhash !== signed.hash) {
      const detail = `the checkpoint of entry ${previous.position} is gone, so the entries before it may be rewritten`;
      this.fail('rewritten', detail, unsigned);
    } else if (kind === 'end') {
      this.end = statement;
    } else {
      this.signed = head;
      this.checkpoints++;
    }
  }
}

/** `earlier` is the end of an export that was kept from before, which this one must continue. */
export async function verifyExport(
  lines: AsyncIterable<string[]> | Iterable<string[]>,
  key: KeyObject,
  earlier?: Statement,
): Promise<Finding> {
  const verifier = new Verifier(key, earlier);
  for await (const chunk of lines) {
    for (const line of chunk) verifier.take(line.trimEnd());
    if (verifier.finished) break;
  }
  return verifier.conclude();
}
