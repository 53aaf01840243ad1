import {
  mockServer,
  type Received,
  recording,
} from '../../libs/shared/src/platform/egress/mock-server.fixture';
import { Embedded } from '../support';
import { adding } from './adding.contract';
import { breaker, type HookStage } from './breaker.contract';
import { TO_LOOPBACK } from './receivers/receiver';

const received: Received[] = [];
const stage = { received } as HookStage;
let receiver;

beforeAll(async () => {
  receiver = await mockServer(recording(received, (reply) => stage.answer(reply)));
  stage.origin = receiver.origin;
  stage.deployment = await Embedded.start(TO_LOOPBACK);
});
afterAll(() => Promise.all([stage.deployment?.stop(), receiver.close()]));
beforeEach(() => {
  stage.answer = (reply) => reply.end();
  received.length = 0;
});

describe('a failing sink', () => breaker(stage));
describe('adding a sink', () => adding(stage));
