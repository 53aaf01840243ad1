import fc from 'fast-check';
import { addressKindOf, parseAddress } from './address-kinds';
import { refusalOf } from './address-rules';
import { parseAllowList } from './allow-list';
import { endpointOf, outboundUrl, unbracketed } from './endpoint';

// Pure functions throughout: nothing here resolves a name or opens a socket.

const PUBLIC = '93.184.216.34';
const EVERYTHING = '0.0.0.0/0,::/0';

const kind = (address: string) => addressKindOf(parseAddress(address)!);

function refusal(url: string, allow = '', addresses?: string[]) {
  const endpoint = endpointOf(outboundUrl(url));
  return refusalOf(endpoint, addresses ?? [unbracketed(endpoint.host)], parseAllowList(allow))?.message;
}

const KINDS = {
  public: `${PUBLIC} 9.255.255.255 11.0.0.0 100.63.255.255 100.128.0.0 172.15.255.255 172.32.0.0 223.255.255.255
    2606:4700::1111 2001:4860::8888 ::ffff:${PUBLIC} 64:ff9b::${PUBLIC}`,
  loopback: '127.0.0.1 127.255.255.254 ::1 0:0:0:0:0:0:0:1 ::ffff:127.0.0.1 ::FFFF:7F00:1 64:ff9b::7f00:1',
  private:
    '10.0.0.0 172.16.0.0 172.31.255.255 192.168.1.1 fc00::1 fdff::1 ::ffff:10.0.0.1 2606:4700::5efe:10.0.0.1',
  'carrier-grade NAT': '100.64.0.0 100.127.255.255',
  'special-purpose': `0.0.0.0 0.1.2.3 192.0.0.8 192.0.2.1 192.88.99.1 198.18.0.1 198.51.100.1 203.0.113.1 224.0.0.1
    240.0.0.1 255.255.255.255 :: ::${PUBLIC} 100::1 64:ff9b:1::1 2001::1 2001:2::1 2001:db8::1 2002:5db8:d822::1
    3fff::1 1fff::1 4000::1 5f00::1 e000::1 fec0::1 ff02::1`,
  'link-local': '169.254.0.0 169.254.169.254 169.254.170.2 fe80::1 fe80::1%eth0 febf::1 fe80::5efe:10.0.0.1',
  'cloud metadata': '100.100.100.200 168.63.129.16 192.0.0.192 fd00:ec2::254 fd00:ec2::23 fd20:ce::254',
};

test.each(Object.entries(KINDS))('knows %s addresses', (expected, list) => {
  const addresses = list.split(/\s+/);
  expect(addresses.map((one) => [one, kind(one)])).toEqual(addresses.map((one) => [one, expected]));
});

test.each([
  '2130706433',
  '0x7f000001',
  '0177.0.0.1',
  '127.1',
  '127.0.0.1.',
  '%31%32%37.0.0.1',
  '①②⑦。0。0。1',
  '[::ffff:7f00:1]',
])('sees loopback in the spelling %s', (host) =>
  expect(refusal(`https://${host}/`)).toMatch(/^\S+:443 is at a loopback address/),
);

describe('IPv4 inside IPv6', () => {
  const hex = (high: number, low: number) => ((high << 8) | low).toString(16);
  const wrappings = ([a, b, c, d]: number[]) => {
    const groups = `${hex(a, b)}:${hex(c, d)}`;
    return [
      `::ffff:${groups}`,
      `::${groups}`,
      `::ffff:0:${groups}`,
      `64:ff9b::${groups}`,
      `64:ff9b:1::${groups}`,
      `64:ff9b:1:${hex(a, b)}:${hex(0, c)}:${hex(d, 0)}::`,
      `2002:${groups}::1`,
      `2001:0:${groups}::`,
      `2001:0:5db8:d822:0:0:${hex(a ^ 255, b ^ 255)}:${hex(c ^ 255, d ^ 255)}`,
      `2606:4700::200:5efe:${groups}`,
    ];
  };
  const octet = fc.nat(255);
  const within = (...prefixes: number[][]) =>
    fc
      .tuple(fc.constantFrom(...prefixes), fc.tuple(octet, octet, octet, octet))
      .map(([prefix, rest]) => [...prefix, ...rest].slice(0, 4));

  it('is never a way to a private address', () => {
    const property = fc.property(within([10], [127], [172, 20], [192, 168], [100, 64], [0]), (octets) => {
      for (const address of wrappings(octets)) expect(refusal(`https://[${address}]/`)).toBeDefined();
    });
    fc.assert(property, { seed: 4 });
  });

  it('is never a way to a link-local or metadata address, whatever is allowed', () => {
    const forbidden = within([169, 254], [100, 100, 100, 200], [168, 63, 129, 16], [192, 0, 0, 192]);
    const property = fc.property(forbidden, (octets) => {
      for (const host of [octets.join('.'), ...wrappings(octets).map((address) => `[${address}]`)])
        expect(refusal(`https://${host}/`, `${EVERYTHING},${host}:443`)).toMatch(/never connects/);
    });
    fc.assert(property, { seed: 4 });
  });
});

test('takes no IPv6 address for public outside 2000::/3, but for an IPv4 one in it', () => {
  const first = fc.oneof(fc.integer({ min: 0x65, max: 0x1fff }), fc.integer({ min: 0x4000, max: 0xffff }));
  const property = fc.property(
    first,
    fc.array(fc.nat(0xffff), { minLength: 7, maxLength: 7 }),
    (head, rest) => {
      expect(kind([head, ...rest].map((group) => group.toString(16)).join(':'))).not.toBe('public');
    },
  );
  fc.assert(property, { seed: 4, numRuns: 500 });
});

describe('a name', () => {
  it('is refused if any of its addresses is', () => {
    expect(refusal('https://store.test', '', [PUBLIC, '2606:4700::1111'])).toBeUndefined();
    expect(refusal('https://store.test', '', [PUBLIC, '10.0.0.1'])).toMatch(/private address/);
    expect(refusal('https://store.test', 'store.test:443', [PUBLIC, 'fd00:ec2::254'])).toMatch(
      /never connects/,
    );
    expect(refusal('https://store.test', EVERYTHING, [PUBLIC, '010.0.0.1'])).toMatch(/cannot read/);
  });

  it('is refused with the entry that would permit it, and without its address', () => {
    const message = refusal('https://MinIO.test:9000/bucket?key', '', ['10.1.2.3']);
    expect(message).toContain('add minio.test:9000 to WEIR_EGRESS_ALLOW');
    expect(message).not.toMatch(/10\.1|bucket|key/);
  });
});

describe('the allow list', () => {
  it.each([
    ['http://minio.test:9000', 'MinIO.test:9000', '10.1.2.3', true],
    ['http://minio.test:9001', 'minio.test:9000', '10.1.2.3', false],
    ['http://x.minio.test:9000', 'minio.test:9000', '10.1.2.3', false],
    ['http://minio.test', ' other.test:1 , minio.test:80,', '10.1.2.3', true],
    ['http://minio.test:9000', '10.1.2.3:9000', '10.1.2.3', true],
    ['http://minio.test:9000', '[fd00:0::1]:9000', 'fd00::1', true],
    ['http://minio.test:9000', '10.1.0.0/16', '::ffff:10.1.2.3', true],
    ['http://minio.test:9000', '10.1.0.0/16', '10.2.0.1', false],
    ['https://minio.test', '::/0', '::ffff:127.0.0.1', false],
    ['https://minio.test', '127.0.0.0/8', '64:ff9b::7f00:1', false],
  ])('for %s with %s at %s says %s', (url, allow, address, isAllowed) => {
    expect(refusal(url, allow, [address]) === undefined).toBe(isAllowed);
  });

  it('is needed for plain HTTP to a public address too', () => {
    expect(refusal('http://store.test', '10.0.0.0/8', [PUBLIC])).toMatch(/Use HTTPS, or add store.test:80/);
    expect(refusal('http://store.test', 'store.test:80', [PUBLIC])).toBeUndefined();
  });

  it.each([
    'minio',
    '10.0.0.1',
    '*',
    '*.test:443',
    'a:0',
    'a:65536',
    '::1:80',
    '10.0.0.0/33',
    '10/8',
    'http://u:hunter2@a:1',
  ])('refuses the entry %s', (entry) => {
    const message = expect.stringMatching(/^Entry 2 of WEIR_EGRESS_ALLOW (?!.*hunter2)/);
    expect(() => parseAllowList(`a:1,${entry}`)).toThrow(
      expect.objectContaining({ status: 400, code: 'invalid-setting', message }),
    );
  });
});
