import { MutationCache, QueryCache, QueryClient, QueryClientProvider } from '@tanstack/react-query';
import { type ReactNode, use, useState } from 'react';
import { HashRouter } from 'react-router';
import { codeOf } from '@weir/shared/contracts/problems';
import { useApi } from '../api';
import { setCredentials, useCredentials } from '../api/credentials';
import { MeContext } from '../api/me';
import { linkFailure } from '../sign-in/link';
import { SignIn } from '../sign-in/sign-in';
import { Button, Loaded } from '../ui';
import { Frame } from './frame';

export function App(): ReactNode {
  const [failure, setFailure] = useState(use(linkFailure));
  const credentials = useCredentials();
  if (!credentials) return <SignIn failure={failure} />;
  const signOut = (reason?: string): void => {
    setFailure(reason);
    setCredentials(null);
  };
  // The key drops all that was read under another token or workspace.
  return <SignedIn key={JSON.stringify(credentials)} signOut={signOut} />;
}

function SignedIn({ signOut }: { signOut: (reason?: string) => void }): ReactNode {
  const [client] = useState(() => {
    const onError = (error: unknown): void => {
      if (codeOf(error) === 'unauthenticated') signOut('Your sign-in has expired, or was revoked.');
    };
    return new QueryClient({
      queryCache: new QueryCache({ onError }),
      mutationCache: new MutationCache({ onError }),
      // Weir is often on this machine, and so in reach when the browser is offline.
      defaultOptions: {
        queries: { retry: false, networkMode: 'always' },
        mutations: { networkMode: 'always' },
      },
    });
  });
  return (
    <QueryClientProvider client={client}>
      <Identified signOut={() => signOut()} />
    </QueryClientProvider>
  );
}

function Identified({ signOut }: { signOut: () => void }): ReactNode {
  const query = useApi('whoAmI', {});
  const [showsLocalOnly, showLocalOnly] = useState(false);
  if (!query.data) {
    return (
      <main className="content stack">
        <Loaded query={query}>{() => null}</Loaded>
        {query.isError && <Button onClick={signOut}>Sign out</Button>}
      </main>
    );
  }
  const isAdmin = query.data.role !== 'read';
  const viewer = showsLocalOnly ? { includeLocalOnly: true as const } : {};
  return (
    <MeContext value={{ ...query.data, isAdmin, viewer, showLocalOnly }}>
      <HashRouter>
        <Frame signOut={signOut} />
      </HashRouter>
    </MeContext>
  );
}
