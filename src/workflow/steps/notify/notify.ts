import { defineStep } from '../../engine/step-kind.ts';
import { compileText } from '../../expression/template.ts';
import { template } from '../fields.ts';

export const notifyStep = defineStep({
  name: 'notify',
  summary: "Tells the clients that subscribe to one of this server's resources that it has changed.",
  output: 'None.',
  example: 'notify: orders://${{ args.order }}',
  settings: template.describe("The resource's URI."),
  display: {
    label: 'Notify subscribers',
    icon: 'bell-ring',
    labels: { notify: 'Resource' },
    zh: {
      label: '通知订阅者',
      summary: '通知订阅了某个资源的客户端：它已发生变化。',
      fields: { notify: ['资源', '发生变化的资源的 URI。'] },
    },
  },
  reach: 'local',
  compile: (uri, build) => ({
    effect: 'none',
    silent: true,
    input: compileText(uri, build.site()),
    run: (changed: string, context) => context.host.resourceChanged(changed),
  }),
});
