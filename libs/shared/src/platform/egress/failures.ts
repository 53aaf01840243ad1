import { codeOf, Problem } from '../../contracts/problems';

const TIMEOUTS = /^(ETIMEDOUT|UND_ERR_(CONNECT|HEADERS|BODY)_TIMEOUT)$/;
const MALFORMED = /^UND_ERR_(INVALID_ARG|NOT_SUPPORTED|REQ_CONTENT_LENGTH_MISMATCH)$/;

const CAUSES: [codes: RegExp, cause: string][] = [
  [/^(ENOTFOUND|ENODATA|EAI_.*)$/, 'its name does not resolve. Check the spelling and the network'],
  [/^ECONNREFUSED$/, 'it refused the connection. Check that it is running, and on that port'],
  [/^(E(HOST|NET)(UNREACH|DOWN)|EADDRNOTAVAIL)$/, 'there is no route to it. Check the network'],
  [
    /CERT|^UNABLE_TO_(VERIFY|GET)_/,
    'its certificate is not valid for it, or not trusted. For a private authority, set NODE_EXTRA_CA_CERTS',
  ],
  [/^(ERR_(SSL|TLS)_.*|EPROTO)$/, 'TLS could not be set up. Check that this port speaks HTTPS'],
  [/^HPE_/, 'its reply is not valid HTTP. Check the port and the scheme'],
];

/** Made from the error's code alone: a library's message may quote a header or the reply. */
export function failureOf(error: unknown, name: string): Problem {
  if (error instanceof Problem) return error;
  const code = codeOf(error) ?? '';
  if (TIMEOUTS.test(code)) return timedOut(name);
  if (MALFORMED.test(code)) {
    const fault = 'its method, a header or its length is not valid HTTP';
    return new Problem(400, 'invalid-outbound-request', `The request to ${name} cannot be sent: ${fault}.`);
  }
  const cause = CAUSES.find(([codes]) => codes.test(code))?.[1] ?? 'the connection broke. Check its logs';
  return unreachable(name, code ? `${cause} (${code})` : cause);
}

export function unreachable(name: string, cause: string): Problem {
  return new Problem(502, 'egress-failed', `The request to ${name} failed: ${cause}.`);
}

export function timedOut(name: string): Problem {
  return new Problem(504, 'egress-timeout', `${name} did not answer in time. Check it and the network.`);
}

export function replyTooLarge(name: string, maxBytes: number): Problem {
  return new Problem(
    502,
    'reply-too-large',
    `The reply from ${name} is over the limit of ${maxBytes} bytes. Check that the address is the right one.`,
  );
}

export function shuttingDown(): Problem {
  return new Problem(503, 'egress-closed', 'Weir is shutting down. Try again when it is back.');
}
