import { ClientProxy, type ReadPacket, type WritePacket } from '@nestjs/microservices';
import { firstValueFrom } from 'rxjs';
import type { Broker } from './broker.js';
import { decodeReply } from './codec.js';
import { hedged } from './hedge.js';

const REPLY_TIMEOUT_MS = 3000;
const ASK_AGAIN_AT_MS = [250, 750, 1250, 2000];

/** The client of `JetStreamServer`: `send` reaches an `OnRequest` handler, and `emit` an `OnEvent` one. */
export class JetStreamClient extends ClientProxy {
  constructor(private readonly broker: Broker) {
    super();
  }

  ask<Reply>(subject: string, question: object): Promise<Reply> {
    return firstValueFrom(this.send<Reply>(subject, question));
  }

  /** For a request whose work can take longer than the usual wait for a reply. */
  async askWithin<Reply>(timeoutMs: number, subject: string, question: object): Promise<Reply> {
    return decodeReply(subject, await this.broker.request(subject, JSON.stringify(question), timeoutMs)) as Reply;
  }

  /** For a question that changes nothing. The broker goes on choosing a frozen replica for minutes, so this asks again. */
  askAny<Reply>(subject: string, question: object): Promise<Reply> {
    return hedged(() => this.ask(subject, question), ASK_AGAIN_AT_MS);
  }

  /** The connection belongs to the service, which opens and closes it. */
  connect(): Promise<void> {
    return Promise.resolve();
  }

  close(): void {}

  unwrap<Native>(): Native {
    return this.broker as Native;
  }

  protected publish({ pattern, data }: ReadPacket, callback: (packet: WritePacket) => void): () => void {
    this.askWithin(REPLY_TIMEOUT_MS, pattern as string, data as object)
      .then((response) => callback({ response, isDisposed: true }))
      .catch((err: unknown) => callback({ err }));
    return () => undefined;
  }

  protected dispatchEvent<Result>({ pattern, data }: ReadPacket): Promise<Result> {
    this.broker.publish(pattern as string, JSON.stringify(data));
    return Promise.resolve(undefined as Result);
  }
}
