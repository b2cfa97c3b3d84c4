// What a plug-in gets from 'patchbay-mcp'.
export { PatchbayError } from '../../base/errors.ts';
export { ExactNumber, exactNumber } from '../../base/exact-json.ts';
export { defineConnection, definePlugin, defineStep } from './define.ts';
