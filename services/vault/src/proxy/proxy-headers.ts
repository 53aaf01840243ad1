import type { IncomingHttpHeaders, OutgoingHttpHeaders } from 'node:http';
import type { OutboundReply } from '@weir/shared/platform/egress';
import { API_KEY_HEADERS } from '@weir/shared/tenancy/admission';
import { endToEnd } from '../credentials/headers';

/** Ranges too: they would let a caller fetch an echoed secret in pieces too small to recognise. */
const NOT_FOR_THE_ORIGIN = /^(authorization|cookie|(if-)?range|forwarded|x-forwarded-.*|x-real-ip|weir-.*)$/;
/** A client would take these to be about Weir's own address. */
const NOT_FOR_THE_CLIENT =
  /^(set-cookie|alt-svc|strict-transport-security|clear-site-data|refresh|access-control-.*|weir-.*)$/;
/** Weir's own stand, so that what is relayed cannot act as a page on the console's origin. */
const SET_BY_WEIR =
  /^(content-security-policy|x-content-type-options|referrer-policy|cross-origin-resource-policy|cache-control)$/;

export function headersForOrigin(headers: IncomingHttpHeaders, token: string): Record<string, string> {
  const passed = endToEnd(headers)
    .map(([name, value]) => [name, String(value)] as const)
    .filter(([name]) => !NOT_FOR_THE_ORIGIN.test(name) && !API_KEY_HEADERS.includes(name))
    .filter(([, value]) => !value.includes(token));
  // The reply has to be read here, and compression tends to hold events back.
  return { ...Object.fromEntries(passed), 'accept-encoding': 'identity' };
}

export function headersForClient({ status, headers }: OutboundReply): OutgoingHttpHeaders {
  const isRedirect = status >= 300 && status < 400;
  const passed = Object.entries(headers)
    .filter(([name]) => !NOT_FOR_THE_CLIENT.test(name) && !SET_BY_WEIR.test(name))
    // A client that followed the redirect would take its Weir token along.
    .map(([name, value]) => [isRedirect && name === 'location' ? 'weir-location' : name, value] as const);
  // Tells an nginx in front of Weir to pass events on as they come.
  return { ...Object.fromEntries(passed), 'x-accel-buffering': 'no' };
}
