import { type ReactNode, useState } from 'react';
import type { CredentialInfo } from '@weir/shared/contracts/api';
import { useApi } from '../../api';
import { Badge, Button, type Column, Empty, Loaded, Notice, Page, Table, Text, Time } from '../../ui';
import { AddCredential, RevokeCredential, RotateCredential } from './dialogs';

export function CredentialsSection(): ReactNode {
  const query = useApi('listCredentials', {});
  const [dialog, setDialog] = useState<ReactNode>();
  const [done, setDone] = useState<string>();
  const close = (message?: string): void => {
    setDialog(undefined);
    setDone(message);
  };
  const actionsOn = (credential: CredentialInfo): ReactNode => {
    const { name, revokedAt } = credential;
    if (revokedAt)
      return (
        <Badge>
          revoked <Time at={revokedAt} ago />
        </Badge>
      );
    return (
      <div className="row">
        <Button
          aria-label={`Rotate ${name}`}
          onClick={() => setDialog(<RotateCredential credential={credential} onClose={close} />)}
        >
          Rotate
        </Button>
        <Button
          aria-label={`Revoke ${name}`}
          onClick={() => setDialog(<RevokeCredential name={name} onClose={close} />)}
        >
          Revoke
        </Button>
      </div>
    );
  };
  const columns: Column<CredentialInfo>[] = [
    {
      heading: 'Credential',
      cell: ({ name, origin }) => (
        <>
          <b>
            <Text>{name}</Text>
          </b>
          <p className="muted">
            <Text mono>{origin}</Text>
          </p>
        </>
      ),
    },
    {
      heading: 'Kind',
      cell: ({ kind, header }) => <Text>{header ? `${kind} ${header}` : kind}</Text>,
      optional: true,
    },
    { heading: 'Last used', cell: ({ lastUsedAt }) => <Time at={lastUsedAt} ago />, optional: true },
    {
      heading: 'Secret set',
      cell: ({ rotatedAt, createdAt }) => <Time at={rotatedAt ?? createdAt} ago />,
      optional: true,
    },
    { heading: 'Actions', cell: actionsOn },
  ];

  return (
    <Page
      title="Credentials"
      description="Secrets for sinks and the proxy. Each is bound to one origin, and can be replaced or destroyed but never read."
      actions={
        <Button variant="primary" onClick={() => setDialog(<AddCredential onClose={close} />)}>
          Add a credential
        </Button>
      }
    >
      {done && (
        <Notice tone="good">
          <Text>{done}</Text>
        </Notice>
      )}
      <Loaded query={query}>
        {(credentials) => (
          <Table
            label="Credentials"
            columns={columns}
            rows={credentials}
            rowKey={({ id }) => id}
            empty={
              <Empty title="There are no credentials">
                An S3, webhook or forward sink may need one. A directory does not.
              </Empty>
            }
          />
        )}
      </Loaded>
      {dialog}
    </Page>
  );
}
