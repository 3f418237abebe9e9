import { connect as stockConnect, type ConnectionOptions, type NatsConnection } from 'nats';
import { NodeTransport } from 'nats/lib/src/node_transport.js';

/** As `NodeTransport` has it, but with a `close` that can be taken from it and called on another. */
interface Transport extends Pick<NodeTransport, 'connected' | 'done'> {
  socket?: NodeTransport['socket'];
  close: (this: Transport, error?: Error) => Promise<void>;
}

const transports: Transport = NodeTransport.prototype;
const stockClose = transports.close;

function close(this: Transport, error?: Error): Promise<void> {
  if (!this.connected) {
    // If its socket is still to come, this keeps that socket's end from being reported.
    this.done = true;
    this.socket?.destroy();
  }
  return stockClose.call(this, error);
}

/**
 * `connect` of `nats`, with one fault mended. Version 2 leaves the socket open when a dial times out, as one to a frozen
 * server does. When that server later closes it, the client takes its healthy connection for lost and opens another.
 * Both then feed one parser, which splices the bytes of one into messages of the other.
 */
export function connect(options: ConnectionOptions): Promise<NatsConnection> {
  transports.close = close;
  return stockConnect(options);
}
