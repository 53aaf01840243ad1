import { ROUTES, SERVICES } from '@weir/shared/contracts/routes';
import { table } from './table';

export const API_PAGE = 'docs/reference/api.md';

const MARKER =
  '<!-- From here on, "npm run docs" writes this page from libs/shared/src/contracts/routes/routes.ts. -->';

/** Keeps what stands before the marker in `page`, and lists the routes after it. */
export function apiPage(page: string): string {
  const [prose] = page.split(MARKER);
  const sections = SERVICES.flatMap((name) => [
    `## Routes of ${name}`,
    table(
      ['request', 'role', 'does'],
      Object.values(ROUTES)
        .filter(({ service }) => service === name)
        .map(({ method, path, access, summary }) => [`\`${method} ${path}\``, access, summary]),
    ),
  ]);
  return `${[`${prose}${MARKER}`, ...sections].join('\n\n')}\n`;
}
