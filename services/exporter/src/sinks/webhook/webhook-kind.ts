import { outboundUrl } from '@weir/shared/platform/egress';
import { expectFit } from '../credential-fit';
import type { SinkKind } from '../sink-kind';
import { Webhook } from './webhook';

export const webhookKind: SinkKind = {
  name: 'webhook',
  form: 'https://…',
  accepts: (target) => /^https?:\/\//i.test(target),
  takes: ['credential'],
  // Receivers are often functions or gateways that take a few megabytes at most.
  batchBytes: 2 * 1024 * 1024,
  setUp(sink, _context, credential) {
    const url = outboundUrl(sink.target);
    if (credential) expectFit(credential, ['bearer', 'header', 'hmac'], url);
    return { ...sink, target: url.origin + url.pathname + url.search };
  },
  open: ({ target }, context) => new Webhook(target, context),
  openForRuns: ({ target }, context) => new Webhook(target, context),
};
