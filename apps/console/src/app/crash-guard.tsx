import { Component, type ReactNode } from 'react';
import { messageOf } from '@weir/shared/contracts/problems';
import { Failure } from '../ui';

/** Keeps the navigation when a page fails to render. */
export class CrashGuard extends Component<{ children: ReactNode }, { error?: unknown }> {
  override state: { error?: unknown } = {};

  static getDerivedStateFromError(error: unknown): { error: unknown } {
    return { error };
  }

  override render(): ReactNode {
    const { error } = this.state;
    if (!error) return this.props.children;
    return (
      <Failure error={`This page could not be shown: ${messageOf(error)}`} retry={() => location.reload()} />
    );
  }
}
