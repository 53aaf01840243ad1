import type { OutboundReply } from '@weir/shared/platform/egress';

const CONNECTION_HEADERS =
  /^(connection|expect|host|keep-alive|proxy-.*|te|trailer|transfer-encoding|upgrade)$/;

export function isAboutTheConnection(name: string): boolean {
  return CONNECTION_HEADERS.test(name);
}

/** The headers that are meant for the far end: not those of one hop, nor any that `Connection` lists. */
export function endToEnd<Value extends OutboundReply['headers'][string]>(
  headers: Record<string, Value>,
): [name: string, value: NonNullable<Value>][] {
  const listed = String(headers.connection ?? '')
    .toLowerCase()
    .split(/\s*,\s*/);
  return Object.entries(headers).flatMap(([given, value]): [string, NonNullable<Value>][] => {
    const name = given.toLowerCase();
    return value === undefined || isAboutTheConnection(name) || listed.includes(name) ? [] : [[name, value]];
  });
}
