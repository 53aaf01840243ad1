import { Embedded } from '../support';
import { postedRowsContract } from './posted-rows.contract';
import { queryContract } from './query.contract';
import { sendersContract } from './senders.contract';

let weir: Embedded;
beforeAll(async () => {
  weir = await Embedded.start();
});
afterAll(() => weir?.stop());

postedRowsContract(() => weir);
queryContract(() => weir);
sendersContract(() => weir);
