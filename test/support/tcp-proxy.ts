import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';

/** Another address of a port on loopback. It takes every connection, and says nothing on those that `isSilent` picks. */
export async function tcpProxy(port: number, isSilent = (_index: number) => false) {
  const pairs: [near: Socket, far: Socket][] = [];
  const server = createServer((near) => {
    const far = connect(port, '127.0.0.1');
    for (const socket of [near, far]) socket.on('error', () => undefined);
    if (isSilent(pairs.length)) near.resume();
    else near.pipe(far).pipe(near);
    pairs.push([near, far]);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    address: `127.0.0.1:${(server.address() as AddressInfo).port}`,
    pairs,
    close() {
      server.close();
      for (const socket of pairs.flat()) socket.destroy();
    },
  };
}
