import { parseCIDR } from 'ipaddr.js';
import { Problem } from '../../contracts/problems';
import { type Address, isNeverAllowed, isInNetwork, addressKindOf, parseAddress } from './address-kinds';
import type { AllowList } from './allow-list';
import { type Endpoint, endpointName } from './endpoint';

const REMEDY = "in the environment of Weir's server, or of the command if none runs";

/** Why the endpoint may not be reached at these addresses. One bad address refuses them all. */
export function refusalOf(endpoint: Endpoint, addresses: string[], allow: AllowList): Problem | undefined {
  const name = endpointName(endpoint);
  const judged = addresses.map((text) => {
    const address = parseAddress(text);
    return address && { kind: addressKindOf(address), isAllowed: isAllowed(endpoint, address, allow) };
  });
  if (!judged.every((one) => one !== undefined))
    return refused(`${name} has an address that Weir cannot read.`);

  // Name the kind of address, not the address, which would show a tenant the operator's network.
  const forbidden = judged.find(({ kind }) => isNeverAllowed(kind));
  if (forbidden) {
    return refused(
      `${name} is at a ${forbidden.kind} address, which Weir never connects to, whatever WEIR_EGRESS_ALLOW says. ` +
        'Choose another destination.',
    );
  }
  const unlisted = judged.filter(({ isAllowed }) => !isAllowed);
  const inward = unlisted.find(({ kind }) => kind !== 'public');
  const permit = `add ${name} to WEIR_EGRESS_ALLOW ${REMEDY}.`;
  if (inward) return refused(`${name} is at a ${inward.kind} address. To permit it, ${permit}`);
  if (!endpoint.isSecure && unlisted.length > 0)
    return refused(`Plain HTTP to ${name} is not encrypted. Use HTTPS, or ${permit}`);
  return undefined;
}

function isAllowed(endpoint: Endpoint, address: Address, { endpoints, networks }: AllowList): boolean {
  const literal = address.kind() === 'ipv4' ? address.toString() : `[${address.toString()}]`;
  return (
    [endpoint.host, literal].some((host) => endpoints.includes(endpointName({ ...endpoint, host }))) ||
    networks.some((network) => isInNetwork(address, parseCIDR(network)))
  );
}

function refused(message: string): Problem {
  return new Problem(403, 'egress-refused', message);
}
