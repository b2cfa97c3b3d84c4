import { z } from 'zod';
import { nameMap } from '../../base/name-map.ts';

// `field` in a schema's metadata tells the editor which control to show, and generators what to link.

/** Nested steps. The builder checks each one, so that its errors point at the right line. */
export const stepList = z.array(z.unknown()).meta({ field: 'steps' });

/** Text that may hold `${{ }}`. */
export const template = z.string().meta({ field: 'template' });

/** Exactly one `${{ }}`. The expression compiler explains anything else. */
export const condition = z.unknown().meta({ field: 'condition' });

/** Any YAML value, with `${{ }}` anywhere in it. */
export const anyValue = z.unknown().meta({ field: 'value' });

/** Names with values, or one expression that gives such an object. */
export const valueMap = z.union([nameMap(z.unknown()), z.string()]).meta({ field: 'map' });

export const connectionName = (type: string) => z.string().meta({ field: 'connection', connectionType: type });
