import { hash } from 'node:crypto';
import type { PersonalTarget } from '../../workflow/connections/personal.ts';
import type { ServiceSettings } from '../../workflow/definition/service-schema.ts';

/** A program may send its token anywhere, so the audience is the program with every address that it is given. */
export function serviceTarget(settings: ServiceSettings): PersonalTarget {
  const { url, command, script, args = [], env = {} } = settings;
  if (url) {
    const { origin } = new URL(url);
    return { name: 'service', origin, audience: hash('sha256', origin), remote: settings };
  }
  const addresses = Object.values(env).flatMap((value) => URL.parse(value)?.host || []);
  const audience = hash('sha256', JSON.stringify([command, script, args, addresses.sort()]));
  return { name: 'service', origin: `the program ${script ?? command}`, audience };
}
