import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';

async function bindBriefly(port: number, host: string): Promise<number> {
  const server = createServer((socket) => socket.destroy()).listen(port, host);
  await once(server, 'listening');
  const bound = (server.address() as AddressInfo).port;
  await once(server.close(), 'close');
  return bound;
}

/** A loopback port that was free a moment ago. */
export function freePort(): Promise<number> {
  return bindBriefly(0, '127.0.0.1');
}

export async function isPortFree(port: number, host = '127.0.0.1'): Promise<boolean> {
  try {
    await bindBriefly(port, host);
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'EADDRINUSE') return false;
    throw error;
  }
}
