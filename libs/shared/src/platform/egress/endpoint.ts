import { Problem } from '../../contracts/problems';

export interface Endpoint {
  /** As a URL spells it: in lower case, and an IPv6 address in brackets. */
  host: string;
  port: number;
  isSecure: boolean;
}

/** Refuses a URL that Weir would not request. The refusal does not repeat it, as it may hold a secret. */
export function outboundUrl(text: string): URL {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url || !['http:', 'https:'].includes(url.protocol) || url.port === '0') {
    throw new Problem(400, 'invalid-url', 'That is not a valid URL. Write it like https://host/path.');
  }
  if (url.username || url.password) {
    throw new Problem(
      400,
      'credentials-in-url',
      `The URL for ${url.host} holds a user name or password. Leave them out, keep the secret in the vault ` +
        'with "weir credential add", and name it with --credential.',
    );
  }
  return url;
}

export function endpointOf({ protocol, hostname, port }: URL): Endpoint {
  const isSecure = protocol === 'https:';
  return { host: hostname, port: Number(port || (isSecure ? 443 : 80)), isSecure };
}

/** `host:port`: the only part of a URL that an error may show, and the form that the allow list takes. */
export function endpointName({ host, port }: Endpoint): string {
  return `${host}:${port}`;
}

export function unbracketed(host: string): string {
  return host.replace(/^\[(.*)\]$/, '$1');
}
