import { isIP } from 'node:net';
import { Problem } from '../../contracts/problems';

/** The destinations that the operator permits although they are private, or reached without TLS. */
export interface AllowList {
  /** Each `host:port`, with the host as a URL spells it. */
  endpoints: string[];
  /** Each in CIDR notation. */
  networks: string[];
}

const ENDPOINT = /^(\[[0-9a-f:.]+\]|[\w.-]+):(\d{1,5})$/i;
const NETWORK = /^([0-9a-f:.]+)\/(\d{1,3})$/i;

export function parseAllowList(setting: string | undefined): AllowList {
  const list: AllowList = { endpoints: [], networks: [] };
  for (const [index, text] of (setting ?? '').split(',').entries()) {
    const entry = text.trim();
    if (entry === '') continue;
    const endpoint = endpointIn(entry);
    if (endpoint) list.endpoints.push(endpoint);
    else if (isNetwork(entry)) list.networks.push(entry);
    else throw malformed(index + 1);
  }
  return list;
}

function endpointIn(entry: string): string | undefined {
  const [, host, port] = ENDPOINT.exec(entry) ?? [];
  const url = `http://${entry}`;
  return host && Number(port) > 0 && URL.canParse(url)
    ? `${new URL(url).hostname}:${Number(port)}`
    : undefined;
}

function isNetwork(entry: string): boolean {
  const [, address = '', bits] = NETWORK.exec(entry) ?? [];
  const family = isIP(address);
  return family !== 0 && Number(bits) <= (family === 4 ? 32 : 128);
}

/** Names the entry by its position, because a URL pasted there may hold a password. */
function malformed(position: number): Problem {
  return new Problem(
    400,
    'invalid-setting',
    `Entry ${position} of WEIR_EGRESS_ALLOW is neither host:port nor a CIDR range. ` +
      'Write it like minio.internal:9000, [::1]:9000 or 10.2.0.0/16, with commas between entries.',
  );
}
