import { codeOf } from '@weir/shared/contracts/problems';
import { codeOfLink } from '@weir/shared/contracts/routes';
import { call } from '../api';
import { setCredentials } from '../api/credentials';

/** Resolves with what went wrong with the link that opened the page, if anything did. */
export let linkFailure: Promise<unknown> = Promise.resolve();

export function followSignInLinks(): void {
  // A link pasted into an open tab changes only the fragment.
  addEventListener('hashchange', ({ newURL }) => {
    if (codeOfLink(newURL)) location.reload();
  });
  const code = codeOfLink(location.href);
  if (!code) return;
  history.replaceState(null, '', `${location.pathname}#/`);
  setCredentials(null);
  linkFailure = call('redeemSignIn', {}, { as: { token: code } }).then(
    ({ token }) => setCredentials({ token }),
    (error: unknown) =>
      codeOf(error) === 'unauthenticated'
        ? 'That link has been used, or has expired. Run "weir open" for a new one.'
        : error,
  );
}
