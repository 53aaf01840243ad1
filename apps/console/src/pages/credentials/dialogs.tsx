import { type ReactNode, useState } from 'react';
import type { CredentialInfo, CredentialKind } from '@weir/shared/contracts/api';
import { useAction } from '../../api';
import { Confirm, Field, Select } from '../../ui';

interface DialogProps {
  /** With what was done, unless it was cancelled. */
  onClose: (done?: string) => void;
}

const KINDS: Record<CredentialKind, string> = {
  bearer: 'A token, sent in the Authorization header.',
  header: 'A key, sent in a header of its own.',
  s3: 'An access key for S3, or a store like it.',
  hmac: 'A key that signs what a webhook gets.',
};

export function AddCredential({ onClose }: DialogProps): ReactNode {
  const [kind, setKind] = useState<CredentialKind>('bearer');
  const { mutate, isPending, error } = useAction('addCredential');
  const add = (form: FormData): void => {
    const [name, origin, header] = [textIn(form, 'name'), textIn(form, 'origin'), textIn(form, 'header')];
    mutate(
      { name, kind, origin, header: header || undefined, secret: form.get('secret') as string },
      { onSuccess: (added) => onClose(`Added ${added.name}, for ${added.origin} only.`) },
    );
  };
  return (
    <Confirm
      title="Add a credential"
      action="Add"
      busy={isPending}
      error={error}
      onConfirm={add}
      onCancel={() => onClose()}
    >
      <Field label="Name" name="name" required />
      <Select
        label="Kind"
        hint={KINDS[kind]}
        value={kind}
        onChange={(event) => setKind(event.target.value as CredentialKind)}
      >
        {Object.keys(KINDS).map((each) => (
          <option key={each}>{each}</option>
        ))}
      </Select>
      {kind === 'header' && <Field label="Header" name="header" placeholder="x-api-key" />}
      <OriginField />
      <SecretField label="Secret" kind={kind} />
    </Confirm>
  );
}

export function RotateCredential({
  credential,
  onClose,
}: DialogProps & { credential: CredentialInfo }): ReactNode {
  const { name, kind, origin } = credential;
  const { mutate, isPending, error } = useAction('rotateCredential');
  const rotate = (form: FormData): void =>
    mutate(
      { name, origin: textIn(form, 'origin'), secret: form.get('secret') as string },
      { onSuccess: (rotated) => onClose(`Replaced the secret of ${name}, for ${rotated.origin} only.`) },
    );
  return (
    <Confirm
      title={`Rotate ${name}`}
      action="Replace the secret"
      busy={isPending}
      error={error}
      onConfirm={rotate}
      onCancel={() => onClose()}
    >
      <SecretField label="New secret" kind={kind} />
      <OriginField origin={origin} />
    </Confirm>
  );
}

export function RevokeCredential({ name, onClose }: DialogProps & { name: string }): ReactNode {
  const { mutate, isPending, error } = useAction('revokeCredential');
  const done = `Revoked ${name}. The secret itself works until its issuer revokes it.`;
  const revoke = (): void => mutate({ name }, { onSuccess: () => onClose(done) });
  return (
    <Confirm
      title={`Revoke ${name}?`}
      action="Destroy the secret"
      danger
      busy={isPending}
      error={error}
      onConfirm={revoke}
      onCancel={() => onClose()}
    >
      <p>
        Weir destroys its copy at once. Sinks that use it will wait, and calls through the proxy will fail.
      </p>
    </Confirm>
  );
}

function OriginField({ origin }: { origin?: string }): ReactNode {
  const hint = 'The only scheme, host and port that it may be used with.';
  return (
    <Field
      label="Origin"
      name="origin"
      required
      defaultValue={origin}
      placeholder="https://api.example.com"
      hint={hint}
    />
  );
}

/** React would copy a controlled value into the markup. Marked as a one-time code, it is not for a password manager. */
function SecretField({ label, kind }: { label: string; kind: CredentialKind }): ReactNode {
  const form = kind === 's3' ? 'KEY_ID:SECRET, or KEY_ID:SECRET:SESSION_TOKEN. ' : '';
  return (
    <Field
      label={label}
      name="secret"
      type="password"
      required
      autoComplete="one-time-code"
      data-1p-ignore
      data-lpignore="true"
      data-bwignore
      hint={`${form}Weir never shows it again.`}
    />
  );
}

function textIn(form: FormData, name: string): string {
  return ((form.get(name) as string | null) ?? '').trim();
}
