import { CLIENTS } from './clients';
import { ENTRY, readAll, SHOP } from './reading/lines.fixture';

const isWithin = (folder: string, path: string) => `${path}/`.startsWith(`${folder}/`);

describe.each(CLIENTS)('$name', ({ source, folder, reader }) => {
  const lines = jest.requireActual(`./${source}/story.fixture`).PRIVATE_READ;

  it('lists its transcripts as stores, and no store as open', () => {
    const isStored = (path: string) => folder.stores.some((store) => isWithin(store, path));
    expect(folder.transcripts.filter((path) => !isStored(path))).toEqual([]);
    expect(folder.openFiles.filter(isStored)).toEqual([]);
  });

  it('is the only client that recognises its transcript', () => {
    const takers = CLIENTS.filter((client) => lines.some((line) => client.reader.recognises(line)));
    expect(takers.map((client) => client.source)).toEqual([source]);
  });

  it.each([true, false])(
    'gives a result the file that its call read (reopened at each line: %s)',
    (reopens) => {
      const read = { session: 's', cwd: SHOP, touched: expect.arrayContaining([ENTRY]) };
      expect(readAll(reader, lines, () => reopens).slice(-2)).toMatchObject([read, read]);
    },
  );

  it('still ties a result to the file, or to its whole session, when the line of its call is damaged', () => {
    const torn = lines.with(-2, JSON.stringify(lines.at(-2)).slice(0, -1));
    const { touched, searched, retells } = readAll(reader, torn).at(-1)!;
    expect(retells || [...touched, ...searched].some((path) => isWithin(path, ENTRY))).toBe(true);
  });

  it('says that a result comes before the model, and which call it answers', () => {
    const [call, result] = lines.slice(-2).map((line) => reader.contextOf(line, 's'));
    expect(result).toMatchObject({ shows: true, answers: call.calls[0] });
  });
});
