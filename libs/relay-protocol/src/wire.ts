import type { Socket } from 'node:net';
import type { WebSocket } from 'ws';

const BEAT_MS = 2500;
const SILENT_BEATS = 3;

/** Either end of an open link. It ends the link when the other end falls silent or sends what `receive` throws on. */
export class Wire {
  /** Gives the reason, in words. */
  readonly closed: Promise<string>;
  private reason = 'the connection closed';

  constructor(
    private readonly webSocket: WebSocket,
    private readonly socket: Socket,
    receive: (message: Buffer, binary: boolean) => void,
  ) {
    // Any byte counts as life: on a slow line, a pong can wait long behind bodies.
    let [bytesRead, silentBeats] = [socket.bytesRead, 0];
    const heart = setInterval(() => {
      silentBeats = socket.bytesRead === bytesRead ? silentBeats + 1 : 0;
      bytesRead = socket.bytesRead;
      if (silentBeats < SILENT_BEATS) webSocket.ping();
      else this.cut('the other end fell silent');
    }, BEAT_MS);
    webSocket.on('message', (message: Buffer, binary) => {
      try {
        receive(message, binary);
      } catch {
        this.cut('the other end sent a message that this version does not understand');
      }
    });
    webSocket.on('error', ({ message }) => this.cut(message));
    this.closed = new Promise((resolve) => {
      webSocket.once('close', () => {
        clearInterval(heart);
        resolve(this.reason);
      });
    });
  }

  /** What is sent in one turn of the event loop leaves in one write. */
  send(message: Buffer | string): void {
    if (!this.socket.writableCorked) {
      this.socket.cork();
      setImmediate(() => this.socket.uncork());
    }
    this.webSocket.send(message);
  }

  /** Lets what was sent arrive first. */
  close(): void {
    this.webSocket.close();
  }

  /** Cuts the link unless it has closed by then. */
  endWithin(ms: number): void {
    const deadline = setTimeout(() => this.cut('it did not close in time'), ms);
    void this.closed.then(() => clearTimeout(deadline));
  }

  private cut(reason: string): void {
    this.reason = reason;
    this.webSocket.terminate();
  }
}
