interface Upload {
  sender: string;
  bytes: number;
  /** Undefined once the whole body has arrived. */
  shed: (() => void) | undefined;
}

/**
 * Bounds the room that spooled bodies take. Past the bound it sheds unfinished uploads of the sender who holds most,
 * the one that has been idle for longest first. So neither a flood nor stalled uploads push out another's body.
 */
export class SpoolBudget {
  /** From the longest idle. */
  private readonly uploads = new Map<object, Upload>();
  private readonly bytesBySender = new Map<string, number>();
  private bytes = 0;

  constructor(private readonly maxBytes: number) {}

  open(key: object, sender: string, shed: () => void): void {
    this.uploads.set(key, { sender, bytes: 0, shed });
  }

  charge(key: object, bytes: number): void {
    const upload = this.uploads.get(key);
    if (!upload) return;
    this.uploads.delete(key);
    this.uploads.set(key, upload);
    this.count(upload, bytes);
    while (this.bytes > this.maxBytes && this.shedOne());
  }

  /** A whole body is never shed, and counts until it is released. */
  complete(key: object): void {
    const upload = this.uploads.get(key);
    if (upload) upload.shed = undefined;
  }

  release(key: object): void {
    const upload = this.uploads.get(key);
    if (upload) this.count(upload, -upload.bytes);
    this.uploads.delete(key);
  }

  private count(upload: Upload, bytes: number): void {
    upload.bytes += bytes;
    this.bytes += bytes;
    const held = (this.bytesBySender.get(upload.sender) ?? 0) + bytes;
    if (held > 0) this.bytesBySender.set(upload.sender, held);
    else this.bytesBySender.delete(upload.sender);
  }

  private shedOne(): boolean {
    let [victim, most] = [undefined as object | undefined, 0];
    for (const [key, { sender, shed }] of this.uploads) {
      const held = this.bytesBySender.get(sender) ?? 0;
      if (shed && held > most) [victim, most] = [key, held];
    }
    if (!victim) return false;
    const { shed } = this.uploads.get(victim)!;
    this.release(victim);
    shed!();
    return true;
  }
}
