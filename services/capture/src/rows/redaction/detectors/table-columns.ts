import type { Detector, SecretSpan } from '../detector';
import { LINE_BREAK, QUOTE, matchAt, skip } from '../escaped-text';
import { type ValueShape, looksSecret } from '../values/secret-look';

const DELIMITER = String.raw`(?:[,|]|\\+t)`;
const PADDING = String.raw`(?:[ *\x60]|${QUOTE}){0,60}`;
const PADDED = new RegExp(String.raw`^(${PADDING})([^ "'\\\x60]{4,200}?)(?:[ \x60]|${QUOTE})*$`);
const VALUES = String.raw`\)(?: |${LINE_BREAK}){0,8}values`;
/** From the column's name to the end of the header. */
const HEADER = new RegExp(
  String.raw`[a-z_]{5,8}(?=[,|)\\"\x60]| +[|\\"]|\*)(?<=(${DELIMITER})?${PADDING}\w{5,40})${PADDING}((?:${DELIMITER}${PADDING}\w[\w -]{0,40}(?![\w -])${PADDING}){0,24})(?:(${VALUES})|\|?(?=${LINE_BREAK}))`,
  'iy',
);
const QUOTED_CELL = String.raw`(?<=[,( +-]|\\[nt])\\+"[^\\"]{0,200}\\+"`;
const LINE = new RegExp(String.raw`${LINE_BREAK}((?:[^\\"\n]|\\+[^\\nr"]|${QUOTED_CELL}){1,1000})`, 'y');
const TUPLE = new RegExp(
  String.raw`,?(?: |${LINE_BREAK}[\d+-]{0,7}|\\+t){0,24}\(((?:[^\\"\n()]|\\+[^\\nr"]|${QUOTED_CELL}|\(\)){1,1000})(?=\))`,
  'y',
);
const AFTER_LIST_ITEM = /(?<=, \w{0,40})/y;
const CLOSING = /\)/y;
/** A rule and two rows may hold no secret. The bound keeps time linear. */
const MOST_ROWS_WITHOUT = 3;

/** The secret in a row, if it has one. Cells are counted from the right, since a margin may come first. */
function secretIn(
  row: string,
  delimiter: string,
  cellsAfter: number,
  look: ValueShape,
): SecretSpan | undefined {
  const cells = row.replace(/\| *$/, '').split(delimiter);
  const index = cells.length - 1 - cellsAfter;
  const [, padding = '', value = ''] = (cells.length > 1 && PADDED.exec(cells[index] ?? '')) || [];
  if (!looksSecret(value, look) || /[(<[{]|^[A-Za-z_.]+[;:]?$(?<![a-z]{9})/.test(value)) return undefined;
  const start = [...cells.slice(0, index), padding].join(delimiter).length;
  return { start, end: start + value.length, kind: 'secret' };
}

/** A column of secrets in CSV, Markdown, a database's output or an `INSERT`. */
export const tableColumns: Detector = {
  keywords: ['password', 'api_key', 'secret'],
  read(text, from) {
    const header = matchAt(text, from, HEADER);
    if (!header) return undefined;
    const [whole, before, after = '', isInsert] = header;
    const delimiter = before ?? new RegExp(DELIMITER).exec(after)?.[0];
    // A list in code has a space after each comma, and CSV has none.
    if (!delimiter || (!isInsert && (after.includes(', ') || matchAt(text, from, AFTER_LIST_ITEM))))
      return undefined;
    const cellsAfter = after.split(delimiter).length - 1;
    const look = /^p/i.test(whole) ? 'phrase' : 'random';
    const spans: SecretSpan[] = [];
    for (let at = from + whole.length, without = 0; without <= MOST_ROWS_WITHOUT; without++) {
      const row = matchAt(text, at, isInsert ? TUPLE : LINE);
      const cells = row?.[1];
      if (!cells || !(cells.includes(delimiter) || cells.includes('---'))) break;
      at += row[0].length;
      const offset = at - cells.length;
      const secret = secretIn(cells, delimiter, cellsAfter, look);
      if (secret) {
        spans.push({ ...secret, start: offset + secret.start, end: offset + secret.end });
        without = 0;
      }
      at = skip(text, at, CLOSING);
    }
    return spans;
  },
};
