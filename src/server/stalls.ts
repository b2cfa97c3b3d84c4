import type { ServerResponse } from 'node:http';
import type { Socket } from 'node:net';
import { PatchbayError } from '../base/errors.ts';
import { type Limits, raiseLimit } from '../base/limits.ts';
import { formatDuration } from '../base/quantities.ts';
import { sendError } from '../http/replies.ts';

/**
 * For a connection on which nothing has moved for a while. It is closed if the next move is its client's, which frees
 * what its requests hold. `response` is its latest.
 */
export function closeIfStalled(socket: Socket, response: ServerResponse | undefined, limits: Limits): void {
  if (!response || response.writableFinished || socket.writableLength > 0) socket.destroy();
  // A response has the socket once those before it have been sent.
  else if (!response.req.complete && response.socket) {
    const cause = `No more of the request came for ${formatDuration(limits.stall)}.`;
    if (!response.headersSent) response.setHeader('Connection', 'close');
    sendError(response, new PatchbayError('timeout', `${cause} ${raiseLimit('stall')}`, { status: 408 }));
    socket.destroySoon();
    // Node.js no longer counts an answered request as open, and would leave its reader waiting.
    socket.once('close', () => response.req.destroy(new Error('The request stalled.')));
  }
}
