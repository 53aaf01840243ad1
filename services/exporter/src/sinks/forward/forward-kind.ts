import { CLIENT_SOURCES } from '@weir/agents/all-clients';
import { outboundUrl } from '@weir/shared/platform/egress';
import { Problem } from '@weir/shared/contracts/problems';
import { expectFit } from '../credential-fit';
import type { SinkKind } from '../sink-kind';
import { OtherWeir } from './other-weir';

const SCHEME = 'weir+';

export const forwardKind: SinkKind = {
  name: 'forward',
  form: 'weir+https://…',
  accepts: (target) => /^weir\+https?:\/\//i.test(target),
  takes: ['credential'],
  // Little to repeat on a poor connection, and with the largest row still inside the other Weir's limit.
  batchBytes: 8 * 1024 * 1024,
  wantsOrigins: true,
  setUp(sink, _context, credential) {
    const url = outboundUrl(sink.target.slice(SCHEME.length));
    if (url.search || url.hash) {
      const message = 'A forward target is weir+https://host[/base]. Leave out what follows "?" or "#".';
      throw new Problem(400, 'invalid-target', message);
    }
    if (!credential) throw needsToken(url);
    expectFit(credential, ['bearer'], url);
    return {
      ...sink,
      target: SCHEME + url.origin + url.pathname.replace(/\/+$/, ''),
      // Listed now, so that a source which is added on this machine later stays here.
      sources: sink.sources.length > 0 ? sink.sources : [...CLIENT_SOURCES],
    };
  },
  open: ({ target }, { sender }) => new OtherWeir(target.slice(SCHEME.length), sender),
};

function needsToken({ origin }: URL): Problem {
  return new Problem(
    400,
    'credential-required',
    'A forward sink needs an ingest token of the other Weir. Keep it with ' +
      `"weir credential add NAME --kind bearer --origin ${origin}", and pass --credential NAME.`,
  );
}
