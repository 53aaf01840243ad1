import { Injectable } from '@nestjs/common';
import type { InputOf, ReasonCounts, ReleasePreview, ReplyOf } from '@weir/shared/contracts/api';
import { Database, type Transaction } from '@weir/shared/platform/database';
import { EventStore } from '@weir/shared/platform/events';
import { withKey } from '@weir/shared/tenancy/idempotency';
import { Problem } from '@weir/shared/contracts/problems';
import {
  allParts,
  type FactsBySession,
  nameIn,
  partKeyOf,
  readSessionParts,
  type Release,
} from '@weir/shared/store/sessions';
import { HeldTally } from '@weir/shared/store/judge';
import { ImportLatch } from '@weir/shared/store/imports';
import { DataKey, lookupKey } from '@weir/shared/platform/sealing';
import { rowsByScope } from '@weir/shared/store/segments';
import type { Caller } from '@weir/shared/tenancy/workspaces';
import type { Workspace } from '@weir/shared/contracts/workspace';
import { lastSegmentsOf, partitionOf, SegmentWriter } from '@weir/shared/store/tables';
import { RowQuery } from '../../read/rows/row-query';
import { RELEASE_STREAM, type SessionReleased } from './release-audit';
import { familyOf, noSuchSession, sessionStartingWith } from '../../read/sessions/session-family';
import { withDivider, withRelease } from './waivers';

const TICKET = 'release ticket';
const PAGE_SESSIONS = 500;

/** What a preview showed. It is sealed, so a release can waive nothing else, and only in the same workspace. */
interface Ticket {
  sessionKey: string;
  waivers: (Release & { sessionKey: string; rows: number })[];
}

/** Releases rows that are held only because of what their session had seen, or what Weir does not know. */
@Injectable()
export class Releases {
  private readonly events = new EventStore<SessionReleased>('capture');

  constructor(
    private readonly database: Database,
    private readonly dataKey: DataKey,
    private readonly writer: SegmentWriter,
    private readonly rows: RowQuery,
    private readonly latch: ImportLatch,
  ) {}

  /** Runs between imports, so that it never shows half a transcript. */
  preview(caller: Caller, start: string): Promise<ReleasePreview> {
    return this.latch.runExclusive(async () => {
      const { workspace } = caller;
      const lineages = await this.lineages(workspace);
      const named = sessionStartingWith(start, lineages);
      const ticket: Ticket = { sessionKey: lookupKey(named), waivers: [] };
      const sessions: ReleasePreview['sessions'] = [];
      const staying: ReasonCounts = {};
      const family = familyOf(named, lineages);
      for (const [partKey, step] of await this.divide(workspace, [...family.keys()])) {
        const session = family.get(partKey)!;
        const held = await this.heldThrough(caller, { session, partKey, step }, staying);
        if (held.rows === 0) continue;
        sessions.push({ session, ...held.summary() });
        const causes = Array.from(held.causes, lookupKey);
        ticket.waivers.push({ sessionKey: partKey, step, causes, rows: held.rows });
      }
      const sealed = this.dataKey.sealJson(workspace.id, TICKET, ticket).toString('base64url');
      return { session: named, rows: rowsOf(sessions), sessions, staying, ticket: sealed };
    });
  }

  /** It only loosens, so it need not wait for deliveries that are under way. Repeated, it changes nothing. */
  release(
    { workspace, actor, key }: Caller,
    { id, ticket }: InputOf<'releaseSession'>,
  ): Promise<ReplyOf<'releaseSession'>> {
    const sessionKey = lookupKey(id);
    return this.database.transaction(workspace.id, async (tx) => {
      if (!nameIn(sessionKey, await readSessionParts(tx, this.dataKey, [sessionKey]))) throw noSuchSession();
      const { waivers } = this.open(workspace, ticket, sessionKey);
      const known = await this.locked(
        tx,
        workspace,
        waivers.map((one) => one.sessionKey),
      );
      const changed: FactsBySession = new Map();
      for (const waiver of waivers) {
        const facts = known.get(waiver.sessionKey);
        // If the divider is missing, as after a restore, the step may cover rows that nobody has previewed.
        if (facts?.steps?.[waiver.step]?.dividesAfter === undefined) throw outdatedTicket();
        const released = withRelease(facts, waiver);
        if (released !== facts) changed.set(waiver.sessionKey, released);
      }
      const counts = await withKey(tx, key, { rows: rowsOf(waivers), sessions: waivers.length });
      if (changed.size === 0) return counts;
      await this.writer.saveFacts(tx, changed);
      await this.events.append(tx, RELEASE_STREAM, [
        { type: 'session-released', actor, sessionKey, ...counts },
      ]);
      return counts;
    });
  }

  /** Ends each part's timeline with a divider. Returns the last step that its present rows, and no later ones, have. */
  private divide(workspace: Workspace, partKeys: string[]): Promise<Map<string, number>> {
    return this.database.transaction(workspace.id, async (tx) => {
      const known = await this.locked(tx, workspace, partKeys);
      const changed: FactsBySession = new Map();
      const steps = new Map<string, number>();
      for (const { key, seq } of await lastSegmentsOf(tx, partKeys)) {
        const facts = withDivider(known.get(key)!, seq);
        if (facts !== known.get(key)) changed.set(key, facts);
        steps.set(key, facts.steps!.length - 1);
      }
      await this.writer.saveFacts(tx, changed);
      return steps;
    });
  }

  /** Tallies the held rows up to `step`. Adds to `staying` the rows that no release can free. */
  private async heldThrough(
    caller: Caller,
    { session, partKey, step }: { session: string; partKey: string; step: number },
    staying: ReasonCounts,
  ): Promise<HeldTally> {
    const held = new HeldTally();
    for await (const page of this.rows.survey(caller, { session, asForSink: true })) {
      for (const { segment, rulings } of page) {
        if (partKeyOf(segment.index) !== partKey) continue;
        rowsByScope(segment.index).forEach((rows, scope) => {
          const { class: name, holds, reason, problem } = rulings[scope]!;
          if (rows === 0 || (segment.index.scopes[scope]!.step ?? 0) > step) return;
          if (name === null) throw new Problem(503, 'no-verdict', problem!);
          if (holds) held.add(holds, rows);
          else if (reason) staying[reason] = (staying[reason] ?? 0) + rows;
        });
      }
    }
    return held;
  }

  /** Every part's facts, cut down to its name, senders and origins. */
  private async lineages(workspace: Workspace): Promise<FactsBySession> {
    const found = await this.database.transaction(workspace.id, allParts);
    const lineages: FactsBySession = new Map();
    for (let at = 0; at < found.length; at += PAGE_SESSIONS) {
      const keys = found.slice(at, at + PAGE_SESSIONS);
      const page = await this.database.transaction(workspace.id, (tx) => this.writer.readFacts(tx, keys));
      for (const [key, { session, origins, part }] of page)
        lineages.set(key, { session, origins, part, places: [] });
    }
    return lineages;
  }

  private async locked(tx: Transaction, workspace: Workspace, keys: string[]): Promise<FactsBySession> {
    await this.writer.lock(
      tx,
      keys.map((key) => partitionOf(key, workspace)),
    );
    return this.writer.readFacts(tx, keys);
  }

  private open(workspace: Workspace, text: string, sessionKey: string): Ticket {
    let ticket: Ticket | undefined;
    try {
      ticket = this.dataKey.unsealJson<Ticket>(workspace.id, TICKET, Buffer.from(text, 'base64url'));
    } catch {
      // A ticket that does not open is refused below, like another session's.
    }
    if (ticket?.sessionKey === sessionKey) return ticket;
    throw new Problem(
      400,
      'invalid-ticket',
      "That ticket is not from this session's preview. Preview it again.",
    );
  }
}

function outdatedTicket(): Problem {
  return new Problem(
    409,
    'ticket-outdated',
    'Rows have been erased or restored since the preview. Preview it again.',
  );
}

function rowsOf(parts: { rows: number }[]): number {
  return parts.reduce((sum, { rows }) => sum + rows, 0);
}
