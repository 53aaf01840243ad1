import type { ReactNode } from 'react';
import { useLocation } from 'react-router';
import { useMe } from '../../api';
import { Page } from '../../ui';
import { Erase } from './erase';
import { AuditTrail, PastErasures } from './history';
import { Classes, RetentionPanel } from './kept';

export function ControlsSection(): ReactNode {
  const { isAdmin } = useMe();
  const { search } = useLocation();
  return (
    <Page title="Data controls" description="What Weir keeps, for how long, and how it is deleted.">
      {isAdmin && <Erase key={search} />}
      {isAdmin && <PastErasures />}
      <RetentionPanel />
      <Classes />
      {isAdmin && <AuditTrail />}
    </Page>
  );
}
