import type { ServerResponse } from 'node:http';
import type { Socket } from 'node:net';

const queues = new WeakMap<Socket, Set<ServerResponse>>();

/** Node.js tells only the first of a connection's responses that the client has left. This tells those behind it. */
export function closeWithConnection(response: ServerResponse): void {
  const { socket } = response.req;
  if (response.socket || !socket) return;
  const queue = queues.get(socket) ?? watch(socket);
  queue.add(response);
  response.once('socket', () => queue.delete(response));
}

function watch(socket: Socket): Set<ServerResponse> {
  const queue = new Set<ServerResponse>();
  queues.set(socket, queue);
  socket.once('close', () => {
    for (const response of queue) response.destroy().emit('close');
  });
  return queue;
}
