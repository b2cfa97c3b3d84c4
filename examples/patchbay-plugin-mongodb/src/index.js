import { definePlugin } from 'patchbay-mcp';
import { mongodb } from './connection.js';
import { aggregate, find, insert } from './steps.js';

export default definePlugin({ connections: [mongodb], steps: [find, aggregate, insert] });
