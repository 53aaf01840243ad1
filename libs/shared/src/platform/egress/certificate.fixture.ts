import { generateKeyPairSync, sign, X509Certificate } from 'node:crypto';

/** One DER element. */
function der(tag: number, ...parts: (Buffer | string)[]) {
  const content = Buffer.concat(parts.map((part) => Buffer.from(part)));
  const { length } = content;
  const size = length < 128 ? [length] : length < 256 ? [0x81, length] : [0x82, length >> 8, length & 0xff];
  return Buffer.concat([Buffer.from([tag, ...size]), content]);
}

const sequence = (...parts: Buffer[]) => der(0x30, ...parts);
const oid = (hex: string) => der(0x06, Buffer.from(hex, 'hex'));
const integer = (value: number) => der(0x02, Buffer.from([value]));

const ED25519 = sequence(oid('2b6570'));
const COMMON_NAME = oid('550403');
const ALT_NAME = oid('551d11');
const VERSION_3 = der(0xa0, integer(2));

/** A fresh certificate for 127.0.0.1. Node can read one but not make one, and a test may not need OpenSSL's command. */
export function selfSigned() {
  const { publicKey, privateKey } = generateKeyPairSync('ed25519');
  const subject = sequence(der(0x31, sequence(COMMON_NAME, der(0x0c, 'mock'))));
  const validity = sequence(der(0x17, '200101000000Z'), der(0x18, '99991231235959Z'));
  const key = publicKey.export({ type: 'spki', format: 'der' });
  const loopback = der(0x04, sequence(der(0x87, Buffer.from([127, 0, 0, 1]))));
  const extensions = der(0xa3, sequence(sequence(ALT_NAME, loopback)));
  const signed = sequence(VERSION_3, integer(1), ED25519, subject, validity, subject, key, extensions);
  const signature = der(0x03, Buffer.from([0]), sign(null, signed, privateKey));
  return {
    key: privateKey.export({ type: 'pkcs8', format: 'pem' }) as string,
    cert: new X509Certificate(sequence(signed, ED25519, signature)).toString(),
  };
}
