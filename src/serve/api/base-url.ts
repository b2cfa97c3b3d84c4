import type { RouteContext } from './route.ts';

/** The address to give clients: the public one if it is set, or else the one by which this request reached us. */
export function baseUrlOf({ runtime, request }: Pick<RouteContext, 'runtime' | 'request'>): string {
  return runtime.env.PATCHBAY_PUBLIC_URL ? runtime.baseUrl : `http://${request.host}`;
}
