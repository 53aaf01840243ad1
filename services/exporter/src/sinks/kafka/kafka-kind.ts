import { Problem } from '@weir/shared/contracts/problems';
import type { RowTopics } from '@weir/shared/platform/topics';
import type { SinkContext, SinkKind } from '../sink-kind';
import { rowMessages } from './row-messages';

const SCHEME = 'kafka:';
const NAME = /^[A-Za-z0-9][\w.-]{0,99}$/;

export const kafkaKind: SinkKind = {
  name: 'kafka',
  form: 'kafka:NAME',
  accepts: (target) => target.toLowerCase().startsWith(SCHEME),
  takes: [],
  setUp(sink, context) {
    topicsOf(context);
    const name = sink.target.slice(SCHEME.length);
    if (NAME.test(name)) return { ...sink, target: SCHEME + name };
    throw new Problem(
      400,
      'invalid-target',
      'Write kafka:NAME, with up to 100 letters, digits, ".", "-" or "_". ' +
        "The topic is on Weir's own cluster, so the target names no broker.",
    );
  },
  open({ target }, context) {
    const [topics, name] = [topicsOf(context), target.slice(SCHEME.length)];
    return {
      probe: () => topics.prepareOut(context.workspace, name),
      async deliver({ content }, permit) {
        await topics.publish(context.workspace, name, rowMessages(content), permit);
        return true;
      },
    };
  },
};

function topicsOf({ topics }: SinkContext): RowTopics {
  if (topics) return topics;
  throw new Problem(
    400,
    'invalid-target',
    'A kafka sink needs a Weir that runs as a cluster, and this one is embedded. ' +
      'Add a forward sink to such a Weir, and the kafka sink there.',
  );
}
