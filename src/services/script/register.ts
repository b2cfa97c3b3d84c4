import { register } from 'node:module';

// A service's script is started with `node --import` and this file.
register('./hooks.js', import.meta.url);
// Standard output carries the protocol, so `console.log` goes to the service's log.
globalThis.console = new console.Console(process.stderr);
