import {
  type Context,
  defaultTextMapGetter,
  defaultTextMapSetter,
  ROOT_CONTEXT,
  type Span,
  SpanKind,
  SpanStatusCode,
  type Tracer,
  trace,
} from '@opentelemetry/api';
import { W3CTraceContextPropagator } from '@opentelemetry/core';
import type { BasicTracerProvider } from '@opentelemetry/sdk-trace-base';
import { type PatchbayError, toPatchbayError } from '../base/errors.ts';
import { isPlainObject } from '../base/exact-json.ts';
import type { Secrets } from '../base/secrets.ts';
import { VERSION } from '../base/version.ts';
import type { StepInterceptor } from '../workflow/engine/run-host.ts';
import type { StepContext } from '../workflow/engine/step-context.ts';
import type { RunInterceptor, RunObserver } from './call.ts';
import { namesOf } from './call-tally.ts';
import type { Run } from './run.ts';
import { createProvider, type ExportSettings } from './span-export.ts';

const propagator = new W3CTraceContextPropagator();

/** Sends a span for each call and each step. They hold names, times and errors, and never arguments or results. */
export class Tracing {
  readonly #provider: BasicTracerProvider;
  readonly #tracer: Tracer;
  readonly #secrets: Secrets;
  /** By run, and by the context of each running step. */
  readonly #open = new WeakMap<object, Span>();

  static async start(settings: ExportSettings, secrets: Secrets): Promise<Tracing> {
    return new Tracing(await createProvider(settings), secrets);
  }

  private constructor(provider: BasicTracerProvider, secrets: Secrets) {
    this.#provider = provider;
    this.#tracer = provider.getTracer('patchbay', VERSION);
    this.#secrets = secrets;
  }

  /** Sends the spans that are left. A failure to send has been logged. */
  close(): Promise<void> {
    return this.#provider.shutdown().catch(() => {});
  }

  readonly aroundRun: RunInterceptor = (run, next) => {
    const span = this.#startRun(run);
    this.#open.set(run, span);
    run.record.note({ traceId: span.spanContext().traceId });
    return next();
  };

  readonly upstreamHeaders = (step: StepContext): Record<string, string> => {
    const headers: Record<string, string> = {};
    propagator.inject(this.#within(step, step.host), headers, defaultTextMapSetter);
    return headers;
  };

  /** A call that was refused for its arguments never began, and gets its span only now. */
  readonly observe: RunObserver = (run, outcome) => {
    const span = this.#open.get(run) ?? this.#startRun(run);
    const method =
      isPlainObject(run.request) && typeof run.request.method === 'string' ? run.request.method : 'tools/call';
    span.updateName(`${method} ${namesOf(run, outcome).join('/')}`);
    span.setAttributes({ 'mcp.method.name': method, 'patchbay.status': outcome.status });
    if (outcome.error) this.#fail(span, run, outcome.error);
    span.end();
  };

  #startRun(run: Run): Span {
    const { parent, client } = run.call;
    const attributes = {
      'gen_ai.tool.name': run.tool,
      'mcp.protocol.version': client.protocolVersion,
      'patchbay.server': run.serverId,
      'patchbay.run': run.id,
      'patchbay.via': client.via,
    };
    const options = { kind: parent ? SpanKind.INTERNAL : SpanKind.SERVER, attributes, startTime: run.startedAt };
    return this.#tracer.startSpan(
      'call',
      options,
      parent ? this.#within(parent.context, parent.run) : callersTrace(run),
    );
  }

  readonly aroundStep: StepInterceptor = async (_input, context, next) => {
    const { id, kind, path, source, action } = context.step;
    const attributes = { 'patchbay.step.id': id, 'patchbay.step.kind': kind, 'patchbay.step.path': path };
    const isOutgoing = source ? action.effect !== 'none' : kind === 'service';
    const options = { kind: isOutgoing ? SpanKind.CLIENT : SpanKind.INTERNAL, attributes };
    const span = this.#tracer.startSpan(`${kind} ${id}`, options, this.#within(context.parent, context.host));
    this.#open.set(context, span);
    try {
      return await next();
    } catch (error) {
      this.#fail(span, context.host as Run, toPatchbayError(error));
      throw error;
    } finally {
      span.end();
    }
  };

  #within(step: object | undefined, run: object): Context {
    const span = (step && this.#open.get(step)) ?? this.#open.get(run);
    return span ? trace.setSpan(ROOT_CONTEXT, span) : ROOT_CONTEXT;
  }

  /** A message may quote a value that the file marks `sensitive`. */
  #fail(span: Span, run: Run, { code, message }: PatchbayError): void {
    span
      .setAttribute('error.type', code)
      .setStatus({ code: SpanStatusCode.ERROR, message: run.sensitive ? code : this.#secrets.mask(message) });
  }
}

/** `_meta` belongs to this one call, so it wins over a header, which a proxy may have added. */
function callersTrace({ request, call }: Run): Context {
  const meta = isPlainObject(request) && isPlainObject(request.params) ? request.params._meta : undefined;
  let context = ROOT_CONTEXT;
  for (const carrier of [call.headers, meta]) {
    if (typeof carrier !== 'object' || carrier === null) continue;
    const texts = Object.entries(carrier).filter(([, value]) => typeof value === 'string');
    context = propagator.extract(context, Object.fromEntries(texts), defaultTextMapGetter);
  }
  return context;
}
