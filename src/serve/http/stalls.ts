import type { ServerResponse } from 'node:http';
import type { Socket } from 'node:net';
import { PatchbayError } from '../../base/errors.ts';
import { type Limits, raiseLimit } from '../../base/limits.ts';
import { formatDuration } from '../../base/quantities.ts';
import { sendError } from './replies.ts';

/** A response has the socket once those before it have been sent. */
const isUploading = (response: ServerResponse): boolean => !response.req.complete && !!response.socket;

/** Whether the next move on a connection is its client's: to send, or to read. `response` is its latest. */
export const waitsForClient = (socket: Socket, response: ServerResponse | undefined): boolean =>
  !response || response.writableFinished || socket.writableLength > 0 || isUploading(response);

/** For a connection on which nothing has moved for a while. Closing it frees what its requests hold. */
export function closeIfStalled(socket: Socket, response: ServerResponse | undefined, limits: Limits): void {
  if (!waitsForClient(socket, response)) return;
  if (response && !response.headersSent && isUploading(response)) {
    const cause = `No more of the request came for ${formatDuration(limits.stall)}.`;
    response.setHeader('Connection', 'close');
    sendError(response, new PatchbayError('timeout', `${cause} ${raiseLimit('stall')}`, { status: 408 }));
    // Node.js no longer counts an answered request as open, and would leave its reader waiting.
    socket.once('close', () => response.req.destroy(new Error('The request stalled.')));
  } else socket.destroy();
}
