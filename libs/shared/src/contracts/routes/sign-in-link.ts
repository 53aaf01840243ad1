/** The code is in the fragment, which a browser sends to no server. */
export function signInLink(url: string, code: string): string {
  const { origin, pathname } = new URL(url);
  return `${origin}${pathname.replace(/\/?$/, '/')}#code=${encodeURIComponent(code)}`;
}

export function codeOfLink(link: string): string | undefined {
  return /^#code=(\w+)/.exec(new URL(link).hash)?.[1];
}
