// @ts-expect-error kafkajs has no types for its internals.
import untypedMetadata from 'kafkajs/src/protocol/requests/metadata';

type Exchange = (asked: { topics: string[] }) => { request: unknown; response: object };

// kafkajs 2.2.4 asks about all topics before it creates one or joins a group, and fails if any partition has no leader,
// even in an unrelated topic. This ignores such errors, unless the request names its topics.
const metadata = untypedMetadata as { protocol: (which: { version: number }) => Exchange };
const { protocol } = metadata;
metadata.protocol = (which) => (asked) => {
  const { request, response } = protocol(which)(asked);
  const parse = (reply: unknown): Promise<unknown> => Promise.resolve(reply);
  return { request, response: asked.topics.length > 0 ? response : { ...response, parse } };
};
