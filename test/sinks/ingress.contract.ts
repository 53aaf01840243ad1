import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { CompressionTypes } from 'kafkajs';
import { dumpDatabase, withAdmin } from '../promises/cluster-probes';
import { DIARY, newScene, row, type Scene, sceneOf, WORK } from '../promises/scene';
import { type Cluster, eventually } from '../support';
import { produce } from './kafka-clients';

const message = (text: string, cwd = WORK, more = {}) =>
  JSON.stringify({ source: 'test', session: 'session', ...row(cwd, text, more) });

export function ingressTopic(stage: { deployment: Cluster }) {
  let scene: Scene;
  const topic = () => `${stage.deployment.kafkaPrefix}.in.${scene.name}`;
  const groupId = () => `${stage.deployment.kafkaPrefix}.in`;
  const send = (...values: (string | null)[]) => produce(stage.deployment, topic(), values);
  const rows = async () =>
    (await scene.api.request('GET', '/v1/rows')).text
      .split('\n')
      .slice(0, -1)
      .map((line) => JSON.parse(line));
  const holds = (...texts: string[]) =>
    eventually(async () => expect((await rows()).map(({ data }) => data.text)).toEqual(texts));
  const committed = () =>
    withAdmin(stage.deployment, async (admin) => {
      const [{ partitions }] = await admin.fetchOffsets({ groupId: groupId(), topics: [topic()] });
      return Number(partitions.find(({ partition }) => partition === 0).offset);
    });
  const deadLetters = () => scene.api.call('GET', '/v1/ingress/dead-letters');

  it("records a new workspace's rows as a POST would, and notes each bad message without its content", async () => {
    scene = await newScene(stage);
    const secret = `ghp_${randomBytes(18).toString('hex')}`;
    await scene.restrict(DIARY, 'ignore');
    await send(
      `${message('terminated')}\n`,
      `canary ${secret}`,
      JSON.stringify(JSON.parse(message('pretty')), null, 2),
      null,
      message('ignored', DIARY),
      '{"data":"canary"}',
      ...Array(2).fill(message('own id', WORK, { id: 'own' })),
      ...Array(2).fill(message('twice')),
      message('secret', WORK, { data: { text: 'secret', secret } }),
    );
    await holds('terminated', 'pretty', 'own id', 'twice', 'twice', 'secret');
    expect(JSON.stringify(await rows())).not.toContain(secret);
    expect((await rows())[0].actor).toBe('ingress');

    await eventually(async () => expect(await committed()).toBe(11));
    expect(await deadLetters()).toMatchObject([
      { topic: topic(), partition: 0, offset: 5, reason: expect.stringContaining('not a row') },
      { offset: 3, reason: 'The message is empty.' },
      { offset: 1, bytes: 47, reason: expect.stringContaining('not valid JSON') },
    ]);
    expect((await scene.weir.run('status')).stdout).toMatch(/3 dead letters.*\n.*offset 5 of partition 0/);
    expect((await dumpDatabase(stage.deployment)).some((value) => value.includes('canary'))).toBe(false);
    expect(await (await stage.deployment.tenant()).api.call('GET', '/v1/ingress/dead-letters')).toEqual([]);

    await send(...Array(1200).fill('bad'));
    await eventually(async () => expect(await committed()).toBe(1211));
    const kept = await deadLetters();
    expect([kept.length, kept[0].offset]).toEqual([1000, 1210]);
  });

  it("keeps the topic's rows of a session apart from a token's, whichever come first", async () => {
    const before = scene;
    scene = await newScene(stage);
    await scene.api.call('POST', '/v1/erasures', { kind: 'session', target: 'gone' });
    await scene.post(row(WORK, 'posted', { id: 'one' }), row(WORK, 'same', { id: 'two' }));
    await send(message('produced', WORK, { id: 'one' }), message('same', WORK, { id: 'two' }));
    await holds('posted', 'same', 'produced');
    await send(message('claim', WORK, { origins: ['gone'] }));
    await holds('posted', 'same');
    await send(message('first', WORK, { session: 'second', id: 'one' }));
    const second = async () => (await rows()).filter(({ session }) => session === 'second');
    await eventually(async () => expect(await second()).toHaveLength(1));
    await scene.post(row(WORK, 'claim', { session: 'second', id: 'one', origins: ['gone'] }));
    expect(await second()).toMatchObject([{ actor: 'ingress' }]);
    scene = before;
  });

  it('reads compressed batches, also on a topic that someone made first', async () => {
    const codecs = ['GZIP', 'Snappy', 'LZ4', 'ZSTD'];
    const texts = codecs.map((codec) => codec.repeat(50_000));
    const early = `${stage.deployment.kafkaPrefix}.in.early`;
    const sendAll = async (to) => {
      for (const [at, codec] of codecs.entries())
        await produce(stage.deployment, to, [message(texts[at])], CompressionTypes[codec]);
    };
    await withAdmin(stage.deployment, (admin) =>
      admin.createTopics({ topics: [{ topic: early, numPartitions: 1 }], waitForLeaders: false }),
    );
    await sendAll(early);
    scene = sceneOf(await stage.deployment.tenant('early'));
    await holds(...texts);
    scene = await newScene(stage);
    await sendAll(topic());
    await holds(...texts);
  });

  it('stores a redelivered message once, and the same text on a topic that was created anew again', async () => {
    const { services } = stage.deployment;
    scene = await newScene(stage);
    await send(message('same'), 'bad');
    await eventually(async () => expect(await committed()).toBe(2));
    await services.kill('capture', 'SIGTERM');
    await eventually(() => withAdmin(stage.deployment, (admin) => admin.deleteGroups([groupId()])));
    await services.start('capture');
    await eventually(async () => expect(await committed()).toBe(2));
    await holds('same');
    expect(await deadLetters()).toHaveLength(1);

    await withAdmin(stage.deployment, (admin) => admin.deleteTopics({ topics: [topic()] }));
    await eventually(async () => expect(await committed()).toBeLessThan(1));
    await send(message('same'));
    await holds('same', 'same');
  });

  it('notes messages that Kafka deleted unread, whether or not any follow them', async () => {
    const { services } = stage.deployment;
    const expireBefore = (offset: number) =>
      withAdmin(stage.deployment, async (admin) => {
        // kafkajs deletes only from a topic that it has looked up.
        await admin.fetchTopicOffsets(topic());
        await admin.deleteTopicRecords({
          topic: topic(),
          partitions: [{ partition: 0, offset: String(offset) }],
        });
      });
    const scenes = { read: await newScene(stage), idle: await newScene(stage), busy: await newScene(stage) };
    for (scene of Object.values(scenes)) await send(message('read'));
    for (scene of Object.values(scenes)) await eventually(async () => expect(await committed()).toBe(1));
    await services.kill('capture', 'SIGTERM');
    await eventually(() => withAdmin(stage.deployment, (admin) => admin.deleteGroups([groupId()])));
    scene = scenes.read;
    await expireBefore(1);
    for (scene of [scenes.idle, scenes.busy]) {
      await send(message('lost'), message('lost'));
      await expireBefore(3);
    }
    await send(message('kept'));
    await services.start('capture');

    await holds('read', 'kept');
    const gap = { partition: 0, offset: 1, reason: expect.stringContaining('deleted offsets 1 to 2 before') };
    for (scene of [scenes.idle, scenes.busy])
      await eventually(async () => expect(await deadLetters()).toMatchObject([gap]));
    scene = scenes.read;
    await send(message('next'));
    await eventually(async () => expect(await committed()).toBe(2));
    expect(await deadLetters()).toEqual([]);
  });

  it('commits nothing while policy is down, and loses nothing', async () => {
    const { services, dir } = stage.deployment;
    scene = await newScene(stage);
    await services.kill('policy', 'SIGTERM');
    await send(message('waits'));
    const log = () => readFileSync(join(dir, 'capture.log'), 'utf8');
    await eventually(() => expect(log()).toMatch(/"ingress-waiting".*"policy-unavailable"/));
    expect(await committed()).toBeLessThan(1);
    await services.start('policy');
    await holds('waits');
    expect(await deadLetters()).toEqual([]);
  });
}
