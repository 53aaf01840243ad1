import { randomUUID } from 'node:crypto';
import { KafkaConnection } from './connection/connection';
import { kafkaSettingsFrom } from './kafka-settings';

/** With a prefix of its own, so that tests share the broker and nothing else. */
export function testSettings(brokers = process.env.WEIR_TEST_KAFKA_BROKERS) {
  return kafkaSettingsFrom({ WEIR_KAFKA_BROKERS: brokers, WEIR_KAFKA_PREFIX: `test-${randomUUID()}` });
}

export const withAdmin = (settings, work) => new KafkaConnection(settings).withAdmin(work);

/** Closes what it is given after each test. */
export function closedAfterEach() {
  const open = [];
  afterEach(() => Promise.all(open.splice(0).map((part) => part.close())));
  return <T>(part: T): T => (open.push(part), part);
}

/** Keeps expected warnings out of the test report, and gives their text. */
export function capturedWarnings() {
  let write;
  beforeEach(() => void (write = jest.spyOn(process.stderr, 'write').mockReturnValue(true)));
  afterEach(() => write.mockRestore());
  return () => write.mock.calls.map(([text]) => text).join('');
}
