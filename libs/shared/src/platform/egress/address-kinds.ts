import { isIP } from 'node:net';
import { IPv4, IPv6, parse, parseCIDR } from 'ipaddr.js';

export type Address = IPv4 | IPv6;

export type AddressKind =
  | 'public'
  | 'loopback'
  | 'private'
  | 'carrier-grade NAT'
  | 'special-purpose'
  | 'link-local'
  | 'cloud metadata';

const NAMED_RANGES: Record<string, AddressKind> = {
  unicast: 'public',
  loopback: 'loopback',
  private: 'private',
  uniqueLocal: 'private',
  carrierGradeNat: 'carrier-grade NAT',
  linkLocal: 'link-local',
};

/** Metadata addresses outside the link-local ranges, which a wide entry in the allow list could otherwise admit. */
const METADATA = [
  '100.100.100.200/32', // Alibaba Cloud
  '168.63.129.16/32', // Azure's wire server
  '192.0.0.192/32', // Oracle Cloud
  'fd00:c1::a9fe:a9fe/128', // Oracle Cloud
  'fd00:ec2::/64', // AWS, for instances and for pods
  'fd20:ce::254/128', // Google Cloud
].map((range) => parseCIDR(range));

const GLOBAL_UNICAST = parseCIDR('2000::/3');
const NAT64 = parseCIDR('64:ff9b::/96');
const LOCAL_NAT64 = parseCIDR('64:ff9b:1::/48');
const COMPATIBLE = parseCIDR('::/96');
const TRANSLATED = parseCIDR('::ffff:0:0:0/96');
const SIX_TO_FOUR = parseCIDR('2002::/16');
const TEREDO = parseCIDR('2001::/32');

/** A mapped address is its IPv4 address. Undefined for anything that a socket would not take as an address. */
export function parseAddress(text: string): Address | undefined {
  if (isIP(text) === 0) return undefined;
  const unzoned = text.replace(/%.*/, '');
  // Through URL, because ipaddr.js reads the compatible form ::a.b.c.d as a mapped one.
  const address = parse(isIP(text) === 4 ? text : new URL(`http://[${unzoned}]`).hostname.slice(1, -1));
  return address instanceof IPv6 && address.isIPv4MappedAddress() ? address.toIPv4Address() : address;
}

export function isInNetwork(address: Address, network: [Address, number]): boolean {
  return address.kind() === network[0].kind() && address.match(network);
}

export function isNeverAllowed(kind: AddressKind): boolean {
  return kind === 'link-local' || kind === 'cloud metadata';
}

export function addressKindOf(address: Address): AddressKind {
  if (METADATA.some((network) => isInNetwork(address, network))) return 'cloud metadata';
  const own = NAMED_RANGES[address.range()] ?? 'special-purpose';
  if (address instanceof IPv4 || isNeverAllowed(own)) return own;

  const inner = embeddedIn(address).map(addressKindOf);
  // On a network with only IPv6, this is how every IPv4 host resolves.
  if (isInNetwork(address, NAT64)) return inner[0]!;
  const forbidden = inner.find(isNeverAllowed);
  if (forbidden) return forbidden;
  if (own !== 'public') return own;
  // ipaddr.js calls whatever it does not know unicast.
  if (!isInNetwork(address, GLOBAL_UNICAST)) return 'special-purpose';
  return inner.find((kind) => kind !== 'public') ?? 'public';
}

/** The IPv4 addresses that a tunnel or a translator may take this one to. */
function embeddedIn(address: IPv6): IPv4[] {
  const bytes = address.toByteArray();
  const at = (...offsets: number[]): IPv4 => new IPv4(offsets.map((offset) => bytes[offset]!));
  const last = at(12, 13, 14, 15);
  if ([NAT64, COMPATIBLE, TRANSLATED].some((network) => isInNetwork(address, network))) return [last];
  // The position depends on the length of the site's prefix (RFC 6052), which is unknown here, so try all.
  if (isInNetwork(address, LOCAL_NAT64)) return [at(6, 7, 9, 10), at(7, 9, 10, 11), at(9, 10, 11, 12), last];
  if (isInNetwork(address, TEREDO))
    return [at(4, 5, 6, 7), new IPv4(last.octets.map((octet) => octet ^ 0xff))];
  const isIsatap = (address.parts[4]! & ~0x0200) === 0 && address.parts[5] === 0x5efe;
  return [...(isInNetwork(address, SIX_TO_FOUR) ? [at(2, 3, 4, 5)] : []), ...(isIsatap ? [last] : [])];
}
