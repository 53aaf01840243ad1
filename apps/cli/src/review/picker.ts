import type { Key } from 'node:readline';
import type { PrivacyClass } from '@weir/shared/contracts/privacy';
import { describeCause, type Node } from '../reports/directory-report';
import type { StyledText, View } from '../terminal/full-screen';
import { drawFrame } from './frame';
import type { RuleChange, Review } from './review';
import { TreeCursor } from './tree-cursor';

const CLASS_KEYS: Record<string, PrivacyClass | null> = { f: 'full', l: 'local-only', i: 'ignore', u: null };
const BROWSING = ['↑↓ move', '←→ fold', '/ find', 'f full', 'l local-only', 'i ignore', 'u unset', 'q quit'];
const SEARCHING = ['↑↓ move', 'Enter go there', 'Esc back'];
const ASKING = ['y yes', 'any other key no'];

/** The keys of `weir policy review`. */
export class Picker implements View {
  private readonly cursor = new TreeCursor();
  private isSearching = false;
  /** A running Weir sends rows within seconds, so one stray key must not let any go. */
  private unconfirmed: RuleChange | undefined;
  private remark = '';
  private page = 1;

  constructor(private readonly review: Review) {}

  watch(redraw: () => void): void {
    this.review.onChange = redraw;
  }

  draw(size: { width: number; height: number }): StyledText[][] {
    const { cursor, review, isSearching, unconfirmed } = this;
    cursor.show(review.listing.directories);
    const { lines, page } = drawFrame(size, {
      cursor,
      forecast: review.forecast,
      message: isSearching ? `Find: ${cursor.search}_` : this.remark || review.news,
      keys: unconfirmed ? ASKING : isSearching ? SEARCHING : BROWSING,
    });
    this.page = page;
    return lines;
  }

  press(key: Key): 'quit' | undefined {
    const { cursor, unconfirmed } = this;
    const name = key.ctrl ? '' : (key.name ?? key.sequence ?? '');
    this.remark = '';
    this.unconfirmed = undefined;
    const steps = this.stepsOf(name);

    if (unconfirmed && name === 'y') this.review.change(unconfirmed);
    else if (unconfirmed) this.remark = 'Left as it was.';
    else if (steps) cursor.move(steps);
    else if (this.isSearching) this.type(key);
    else if (name === 'q' || name === 'escape') return 'quit';
    else if (name === '/') this.isSearching = true;
    else if (name === 'left') cursor.close();
    else if (name === 'right') cursor.open();
    else if (name === 'space' || name === 'return') cursor.toggle();
    else if (name in CLASS_KEYS && cursor.node) this.choose(cursor.node, CLASS_KEYS[name]!);
    return undefined;
  }

  private stepsOf(name: string): number | undefined {
    const letters = this.isSearching ? {} : { k: -1, j: 1 };
    const steps: Record<string, number | undefined> = {
      up: -1,
      down: 1,
      pageup: -this.page,
      pagedown: this.page,
      home: -Infinity,
      end: Infinity,
      ...letters,
    };
    return steps[name];
  }

  private type({ name, sequence = '' }: Key): void {
    const { cursor } = this;
    this.isSearching = !['return', 'enter', 'escape'].includes(name ?? '');
    if (!this.isSearching) cursor.find('');
    else if (name === 'backspace') cursor.find([...cursor.search].slice(0, -1).join(''));
    else if (!/\p{Cc}/u.test(sequence)) cursor.find(cursor.search + sequence);
  }

  private choose({ directory, entry }: Node, name: PrivacyClass | null): void {
    if (directory === null) {
      this.remark = 'A rule needs a directory. See "weir policy default" and "weir policy set --session".';
    } else if (name === null && !entry?.rule) {
      this.remark = `It has no rule of its own${entry ? `: its class comes from ${describeCause(entry)}` : ''}.`;
    } else if (name === 'full' || name === null) {
      this.unconfirmed = { directory, class: name };
      this.remark = `${name ? 'Make it full' : 'Remove its rule'}? Sinks may then get its rows, and those beneath it.`;
    } else {
      this.review.change({ directory, class: name });
    }
  }
}
