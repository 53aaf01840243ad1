import './sign-in.css';
import { type ReactNode, useState } from 'react';
import { call } from '../api';
import { setCredentials } from '../api/credentials';
import logo from '../ui/logo.svg';
import { Button, Failure, Field, Page } from '../ui';

export function SignIn({ failure }: { failure: unknown }): ReactNode {
  const [token, setToken] = useState('');
  const [refusal, setRefusal] = useState<unknown>();
  const signIn = async (): Promise<void> => {
    const credentials = { token: token.trim() };
    if (!/^[!-~]+$/.test(credentials.token)) throw new Error('A token is printable ASCII with no spaces.');
    await call('whoAmI', {}, { as: credentials });
    setCredentials(credentials);
  };
  return (
    <main className="sign-in card stack">
      <img src={logo} alt="" width={36} height={36} />
      <Page title="Sign in" heading="Sign in to Weir">
        <p>
          Run <code>weir open</code> in a terminal, or paste a token.
        </p>
        <Failure error={refusal ?? failure} />
        <form
          className="stack"
          onSubmit={(event) => {
            event.preventDefault();
            signIn().catch(setRefusal);
          }}
        >
          <Field
            label="Token"
            hint="A read, admin or operator token. Only this tab keeps it."
            type="password"
            required
            value={token}
            onChange={(event) => setToken(event.target.value)}
          />
          <Button type="submit" variant="primary">
            Sign in
          </Button>
        </form>
      </Page>
    </main>
  );
}
