import { type ReactNode, useState } from 'react';
import type { ErasureTarget } from '@weir/shared/contracts/api';
import { codeOf } from '@weir/shared/contracts/problems';
import { useAction } from '../../api';
import {
  Button,
  Card,
  Checkbox,
  Confirm,
  counted,
  Failure,
  Field,
  Notice,
  Select,
  Text,
  useFilters,
} from '../../ui';
import { ErasureFacts } from './erasure-facts';

type Kind = ErasureTarget['kind'];

const KINDS: Record<Kind, { label: string; covers: string }> = {
  session: {
    label: 'Session id',
    covers: 'Its rows, sub-agents and forks go, and whatever comes later under its id is ignored for good.',
  },
  directory: {
    label: 'Absolute path',
    covers:
      'The rows and runs that a rule on it would withhold go. Later ones are recorded, unless its class is ignore.',
  },
  run: {
    label: 'Run id',
    covers: 'The run goes with its episodes, steps and rewards, and cannot be imported again.',
  },
  actor: {
    label: 'Actor’s name',
    covers:
      'Their rows and runs go, and their name in the audit trail. Their tokens and sign-ins are revoked.',
  },
};
const CONSENT = 'erase';

/** A link may fill in the form, and no more. */
export function Erase(): ReactNode {
  const linked = useFilters();
  const [kind, setKind] = useState(
    Object.hasOwn(KINDS, linked.kind ?? '') ? (linked.kind as Kind) : 'session',
  );
  const [target, setTarget] = useState(linked.target ?? '');
  const [typed, setTyped] = useState('');
  // An action, not a cached read: what is confirmed must be as fresh as the click.
  const preview = useAction('previewErasure');
  const erase = useAction('erase');
  const asked = preview.variables;
  const hasChanged = codeOf(erase.error) === 'preview-changed';
  const confirm = (request: ErasureTarget, form: FormData): void =>
    erase.mutate(
      { ...request, previewId: form.has('more') ? undefined : preview.data?.previewId },
      {
        onSuccess: () => preview.reset(),
        onError: (error) => {
          if (codeOf(error) !== 'preview-changed') return;
          setTyped('');
          preview.mutate(request);
        },
      },
    );

  return (
    <Card title="Erase">
      <form
        className="filters"
        onSubmit={(event) => {
          event.preventDefault();
          setTyped('');
          erase.reset();
          preview.mutate({ kind, target });
        }}
      >
        <Select label="What" value={kind} onChange={(event) => setKind(event.target.value as Kind)}>
          {Object.keys(KINDS).map((each) => (
            <option key={each}>{each}</option>
          ))}
        </Select>
        <Field
          label={KINDS[kind].label}
          required
          size={40}
          value={target}
          onChange={(event) => setTarget(event.target.value)}
        />
        <Button type="submit" busy={preview.isPending || erase.isPending}>
          Preview
        </Button>
      </form>
      <p className="muted">{KINDS[kind].covers} The original transcript files and your backups stay.</p>
      <Failure error={preview.error ?? (asked ? null : erase.error)} />
      {erase.data && (
        <>
          <Notice tone="good">Erased {counted(erase.data.erased.rows ?? 0, 'row')}.</Notice>
          <ErasureFacts record={erase.data} isDone />
        </>
      )}
      {preview.data && asked && (
        <Confirm
          title={`Erase this ${asked.kind} for good?`}
          action="Erase for good"
          danger
          disabled={typed.trim().toLowerCase() !== CONSENT}
          busy={erase.isPending}
          error={hasChanged ? null : erase.error}
          onConfirm={(form) => confirm(asked, form)}
          onCancel={() => preview.reset()}
        >
          {hasChanged && (
            <Notice tone="warning">
              Nothing was erased, because what matches had changed. This is the new preview.
            </Notice>
          )}
          <p>
            This will erase <b>{counted(preview.data.erased.rows ?? 0, 'row')}</b> of{' '}
            <Text mono>{asked.target}</Text>. It cannot be undone.
          </p>
          <ErasureFacts record={preview.data} />
          <Field
            label={`Type “${CONSENT}” to go ahead`}
            value={typed}
            onChange={(event) => setTyped(event.target.value)}
          />
          {hasChanged && <Checkbox name="more" label="Also erase whatever more arrives before I go ahead" />}
        </Confirm>
      )}
    </Card>
  );
}
