import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { extname, join } from 'node:path';
import type { FastifyInstance } from 'fastify';

const FOLDER = join(__dirname, 'console');
const TYPES: Record<string, string> = {
  '.html': 'text/html; charset=utf-8',
  '.js': 'text/javascript; charset=utf-8',
  '.css': 'text/css; charset=utf-8',
  '.svg': 'image/svg+xml',
};

const NOTHING = "default-src 'none'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";
const EVERY_REPLY = new Map([
  ['content-security-policy', `${NOTHING}; sandbox`],
  ['x-content-type-options', 'nosniff'],
  ['referrer-policy', 'no-referrer'],
  ['cross-origin-resource-policy', 'same-origin'],
  ['cache-control', 'no-store'],
]);
const PAGE = {
  'content-security-policy': [
    NOTHING,
    ...['script', 'style', 'img', 'connect'].map((kind) => `${kind}-src 'self'`),
    "require-trusted-types-for 'script'",
  ].join('; '),
};
/** An asset is named by its content. */
const FOR_EVER = { 'cache-control': 'public, max-age=31536000, immutable' };

/** Every service shares the console's origin, so no other reply may be kept by a browser, or act as a page. */
export function confineReplies(fastify: FastifyInstance): void {
  fastify.addHook('onRequest', (_request, reply, next) => {
    // On the raw reply, so that those which are streamed or relayed have them too.
    reply.raw.setHeaders(EVERY_REPLY);
    next();
  });
}

/** Its files hold nobody's data, and need no token. They are read now, because an upgrade replaces them. */
export function serveConsole(fastify: FastifyInstance): void {
  // A server that was started from its sources has none.
  const names = existsSync(FOLDER) ? readdirSync(FOLDER, { recursive: true, encoding: 'utf8' }) : [];
  for (const name of names) {
    const type = TYPES[extname(name)];
    if (!type) continue;
    const content = readFileSync(join(FOLDER, name));
    const [path, headers] = name === 'index.html' ? ['/', PAGE] : [`/${name}`, FOR_EVER];
    fastify.get(path, (_request, reply) => reply.headers(headers).type(type).send(content));
  }
}
