/**
 * Starts on the next item while the consumer is busy with this one. With `isDoubtful`, it does so only after the
 * consumer has finished the first.
 */
export async function* readAhead<Item>(items: AsyncIterator<Item>, isDoubtful = false): AsyncGenerator<Item> {
  let next = await items.next();
  if (isDoubtful && !next.done) {
    yield next.value;
    next = await items.next();
  }
  while (!next.done) {
    const following = items.next();
    // Avoids an unhandled rejection if the consumer stops before it awaits this item.
    const settled = following.catch(() => undefined);
    try {
      yield next.value;
    } finally {
      await settled;
    }
    next = await following;
  }
}
