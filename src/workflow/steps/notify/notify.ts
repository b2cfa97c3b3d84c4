import { defineStep } from '../../engine/step-kind.ts';
import { compileText } from '../../expression/template.ts';
import { template } from '../fields.ts';

export const notifyStep = defineStep({
  name: 'notify',
  summary: "Tells the clients that subscribe to one of this server's resources that it has changed.",
  output: 'None.',
  example: 'notify: orders://${{ args.order }}',
  settings: template.describe("The resource's URI."),
  compile: (uri, build) => ({
    effect: 'none',
    silent: true,
    input: compileText(uri, build.site()),
    run: (changed: string, context) => context.host.resourceChanged(changed),
  }),
});
