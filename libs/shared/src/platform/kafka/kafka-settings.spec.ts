import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { kafkaSettingsFrom } from './kafka-settings';

const dir = mkdtempSync(join(tmpdir(), 'weir-kafka-settings-'));
const file = join(dir, 'file');
writeFileSync(file, 'text\n');
afterAll(() => rmSync(dir, { recursive: true }));

const settings = (env) => kafkaSettingsFrom({ WEIR_KAFKA_BROKERS: 'a:1, b.example:9092', ...env });

it('needs only brokers', () => {
  expect(settings({})).toEqual({ brokers: ['a:1', 'b.example:9092'], prefix: 'weir' });
});

it('turns TLS on by name, or by naming a certificate', () => {
  expect(settings({ WEIR_KAFKA_TLS: 'true' }).ssl).toEqual({});
  expect(settings({ WEIR_KAFKA_TLS_CA_FILE: file }).ssl).toEqual({ ca: 'text\n' });
});

it('reads a SASL password from a file, less its line end', () => {
  const { sasl } = settings({
    WEIR_KAFKA_SASL_MECHANISM: 'SCRAM-SHA-512',
    WEIR_KAFKA_SASL_USERNAME: 'ada',
    WEIR_KAFKA_SASL_PASSWORD_FILE: file,
  });
  expect(sasl).toEqual({ mechanism: 'scram-sha-512', username: 'ada', password: 'text' });
});

it.each([
  ['WEIR_KAFKA_BROKERS', { WEIR_KAFKA_BROKERS: undefined }],
  ['WEIR_KAFKA_BROKERS', { WEIR_KAFKA_BROKERS: 'kafka://a:1' }],
  ['WEIR_KAFKA_PREFIX', { WEIR_KAFKA_PREFIX: 'a b' }],
  ['WEIR_KAFKA_TLS to', { WEIR_KAFKA_TLS: 'yes' }],
  ['WEIR_KAFKA_TLS is false', { WEIR_KAFKA_TLS: 'false', WEIR_KAFKA_TLS_CA_FILE: file }],
  ['WEIR_KAFKA_TLS_KEY_FILE', { WEIR_KAFKA_TLS_CERT_FILE: file }],
  ['WEIR_KAFKA_TLS_CA_FILE', { WEIR_KAFKA_TLS_CA_FILE: join(dir, 'absent') }],
  ['WEIR_KAFKA_SASL_MECHANISM', { WEIR_KAFKA_SASL_USERNAME: 'ada' }],
  ['WEIR_KAFKA_SASL_PASSWORD', { WEIR_KAFKA_SASL_MECHANISM: 'plain', WEIR_KAFKA_SASL_USERNAME: 'ada' }],
])('refuses a wrong setting, saying "%s"', (words, env) => {
  expect(() => settings(env)).toThrow(words);
});
