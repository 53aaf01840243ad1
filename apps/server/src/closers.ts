/** Things that a start-up has opened. They are closed in reverse, also when it fails half-way. */
export class Closers {
  private readonly stack: ((graceMs?: number) => Promise<void>)[] = [];

  static async around<Result>(start: (closers: Closers) => Promise<Result>): Promise<Result> {
    const closers = new Closers();
    try {
      return await start(closers);
    } catch (error) {
      await closers.close(0).catch(() => undefined);
      throw error;
    }
  }

  add<Opened extends { close(graceMs?: number): Promise<void> }>(opened: Opened): Opened {
    this.stack.push((graceMs) => opened.close(graceMs));
    return opened;
  }

  async close(graceMs?: number): Promise<void> {
    const last = this.stack.pop();
    if (last) await last(graceMs).finally(() => this.close(graceMs));
  }
}
