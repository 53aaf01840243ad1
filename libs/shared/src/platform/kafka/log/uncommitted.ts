/** One partition's messages that were handed over and are not done yet, in the order of their offsets. */
export class Uncommitted {
  private messages: { offset: number; seq: number }[] = [];
  private first = 0;

  /** A message that is not a log entry has seq 0, and so is done as soon as those before it are. */
  add(offset: number, seq: number): void {
    // Offsets go back when the topic has been replaced, and then the old ones mean nothing.
    if (offset <= (this.messages.at(-1)?.offset ?? -1)) this.dropFirst(this.messages.length);
    this.messages.push({ offset, seq });
  }

  /** Removes the longest prefix with no seq above `seq`, and gives the offset after it, if there is one. */
  finish(seq: number): number | undefined {
    let last;
    while ((this.messages[this.first]?.seq ?? Infinity) <= seq) last = this.messages[this.first++];
    if (this.first * 2 > this.messages.length) this.dropFirst(this.first);
    return last && last.offset + 1;
  }

  private dropFirst(count: number): void {
    this.messages = this.messages.slice(count);
    this.first = 0;
  }
}
