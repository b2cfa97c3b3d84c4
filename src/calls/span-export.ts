import { parseKeyPairsIntoRecord } from '@opentelemetry/core';
import { defaultResource, detectResources, envDetector, resourceFromAttributes } from '@opentelemetry/resources';
import { BasicTracerProvider, BatchSpanProcessor, type SpanExporter } from '@opentelemetry/sdk-trace-base';
import { messageOf, PatchbayError } from '../base/errors.ts';
import type { Log } from '../base/log.ts';
import { VERSION } from '../base/version.ts';
import type { Env } from '../workflow/definition/surroundings.ts';

const EXPORTERS = {
  'http/protobuf': () => import('@opentelemetry/exporter-trace-otlp-proto'),
  'http/json': () => import('@opentelemetry/exporter-trace-otlp-http'),
};

export interface ExportSettings {
  env: Env;
  log: Log;
  /** Tells this process from other replicas. */
  instanceId: string;
}

/** A provider of Patchbay's own, so that a program that embeds Patchbay keeps the global one. */
export async function createProvider({ env, log, instanceId }: ExportSettings): Promise<BasicTracerProvider> {
  const resource = defaultResource()
    .merge(
      resourceFromAttributes({
        'service.name': env.OTEL_SERVICE_NAME ?? 'patchbay',
        'service.version': VERSION,
        'service.instance.id': instanceId,
      }),
    )
    .merge(detectResources({ detectors: [envDetector] }));
  const spanProcessors = [new BatchSpanProcessor(await createExporter(env, log))];
  return new BasicTracerProvider({ resource, spanProcessors });
}

/** The address and its credentials may be in `.env`, where the exporter would not look. */
async function createExporter(env: Env, log: Log): Promise<SpanExporter> {
  const setting = (name: string) => env[`OTEL_EXPORTER_OTLP_TRACES_${name}`] ?? env[`OTEL_EXPORTER_OTLP_${name}`];
  const protocol = setting('PROTOCOL') ?? 'http/protobuf';
  if (!Object.hasOwn(EXPORTERS, protocol)) {
    const remedy = `Set OTEL_EXPORTER_OTLP_PROTOCOL to ${Object.keys(EXPORTERS).join(' or ')}.`;
    throw new PatchbayError('invalid_request', `Patchbay cannot send traces by "${protocol}". ${remedy}`);
  }
  const url = env.OTEL_EXPORTER_OTLP_TRACES_ENDPOINT ?? `${setting('ENDPOINT')?.replace(/\/+$/, '')}/v1/traces`;
  if (!/^https?:\/\//.test(url) || !URL.canParse(url)) {
    const remedy = 'Write it like http://localhost:4318.';
    throw new PatchbayError('invalid_request', `OTEL_EXPORTER_OTLP_ENDPOINT is not an HTTP address. ${remedy}`);
  }
  const { OTLPTraceExporter } = await EXPORTERS[protocol as keyof typeof EXPORTERS]();
  const exporter = new OTLPTraceExporter({ url, headers: parseKeyPairsIntoRecord(setting('HEADERS')) });
  let failing = false;
  return {
    shutdown: () => exporter.shutdown(),
    export: (spans, done) =>
      exporter.export(spans, (result) => {
        if (result.error && !failing)
          log.warn(`Traces are being lost: ${messageOf(result.error)}. Check OTEL_EXPORTER_OTLP_ENDPOINT.`);
        failing = !!result.error;
        done(result);
      }),
  };
}
