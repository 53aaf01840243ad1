import type { DirectoryInfo, ReplyOf } from '@weir/shared/contracts/api';
import { directoryKey, directoryTree, everyNode } from '@weir/shared/contracts/directory-tree';
import type { PrivacyClass } from '@weir/shared/contracts/privacy';
import { messageOf } from '@weir/shared/contracts/problems';
import type { ApiClient } from '../client/client';
import { Refusal } from '../failures';
import {
  hintsAfter,
  describeCause,
  describeForecast,
  describeWithoutSink,
} from '../reports/directory-report';

/** With no class, the directory's rule is removed. */
export interface RuleChange {
  directory: string;
  class: PrivacyClass | null;
}

/** What the server says of the directories, and the changes made to them, saved one by one and in order. */
export class Review {
  /** What the next export would send. */
  forecast: string[] = ['Working out what the next export would send…'];
  /** How the last change went. */
  news = '';
  readonly failures: string[] = [];
  /** What the changes so far leave to do. */
  readonly hints = new Set<string>();
  /** Sinks that have sent nothing because nobody has said yes to them. */
  unconsented: string[] = [];
  onChange: () => void = () => undefined;
  private readonly saved = new Map<string, RuleChange>();
  private saving: Promise<unknown> = Promise.resolve();
  private loading: Promise<void> | undefined;
  private isStale = false;
  private changesAsked = 0;

  constructor(
    private readonly api: ApiClient,
    public listing: ReplyOf<'listDirectories'>,
  ) {}

  change(change: RuleChange): void {
    const turn = ++this.changesAsked;
    this.news = 'Saving…';
    this.saving = this.saving.then(async () => {
      const outcome = await this.save(change);
      // The next change need not wait for the counts.
      void this.reload().then(() => {
        if (turn === this.changesAsked) this.news = outcome();
        this.onChange();
      });
    });
  }

  /** Resolves when every change has been saved or has failed, and the counts show it. */
  async settled(): Promise<void> {
    await this.saving;
    if (this.saved.size > 0) await this.loading;
  }

  /** The last change that was saved for each directory, and what they come to. */
  account(): string[] {
    const lines = [...this.saved.values()].map((change) => {
      const what = change.class ? `the rule ${change.class}` : 'no rule';
      return `Saved: ${change.directory} has ${what}${this.overruled(change)}.`;
    });
    if (lines.length > 0) return [...lines, ...this.forecast];
    return this.failures.length > 0 ? [] : ['Nothing was changed.'];
  }

  private async loadForecast(): Promise<void> {
    const sinks = await this.api.call('listSinks', {});
    this.unconsented = sinks.filter(({ awaitsConsent }) => awaitsConsent).map(({ name }) => name);
    // A small screen shows only the first.
    sinks.sort((one, other) => Number(!one.awaitsConsent) - Number(!other.awaitsConsent));
    const lines = sinks.map((sink) =>
      this.api.call('previewSink', { name: sink.name }).then(
        (preview) => describeForecast(sink, preview),
        (error: unknown) => `Sink ${sink.name} has no preview: ${messageOf(error)}`,
      ),
    );
    this.forecast = sinks.length > 0 ? await Promise.all(lines) : [describeWithoutSink(this.listing)];
  }

  /** One load at a time, and one more if anything was saved meanwhile. */
  reload(isListingFresh = false): Promise<void> {
    this.isStale = true;
    return (this.loading ??= this.loadUntilFresh(isListingFresh));
  }

  private async loadUntilFresh(isListingFresh: boolean): Promise<void> {
    for (; this.isStale; isListingFresh = false) {
      this.isStale = false;
      try {
        if (!isListingFresh) this.listing = await this.api.call('listDirectories', {});
        this.onChange();
        await this.loadForecast();
      } catch (error) {
        this.forecast = [`What is shown may be out of date: ${messageOf(error)}`];
      }
      this.onChange();
    }
    this.loading = undefined;
  }

  /** Gives the words for the outcome, to be chosen once the listing shows it. */
  private async save(change: RuleChange): Promise<() => string> {
    const target = { kind: 'directory', target: change.directory } as const;
    try {
      const effects = await (change.class
        ? this.api.call('setRule', { ...target, class: change.class })
        : this.api.call('unsetRule', target));
      this.saved.set(change.directory, change);
      const hints = hintsAfter(effects);
      for (const hint of hints) this.hints.add(hint);
      return () => [`Saved${this.overruled(change)}.`, ...(this.overruled(change) ? [] : hints)].join(' ');
    } catch (error) {
      const verdict = error instanceof Refusal ? 'Not saved' : 'Perhaps not saved';
      const failure = `${verdict} for ${change.directory}: ${messageOf(error)}`;
      this.failures.push(failure);
      return () => failure;
    }
  }

  private overruled({ directory, class: asked }: RuleChange): string {
    const entry = this.entryOf(directory);
    if (!entry?.class) return '';
    if (entry.class !== (asked ?? 'full')) return `, but it is ${entry.class}, by ${describeCause(entry)}`;
    if (entry.class === 'full') return '';
    const node = everyNode(directoryTree(this.listing.directories)).find((one) => one.entry === entry);
    const hole = everyNode(node?.children ?? []).find((one) => one.entry?.class === 'full');
    return hole ? `, but ${hole.directory} is still full, by a deeper rule` : '';
  }

  private entryOf(directory: string): DirectoryInfo | undefined {
    const key = directoryKey(directory);
    return this.listing.directories.find((entry) => entry.directory && directoryKey(entry.directory) === key);
  }
}
