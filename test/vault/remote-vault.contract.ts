import { hash } from 'node:crypto';
import { text } from 'node:stream/consumers';
import { Egress } from '@weir/shared/platform/egress';
import { KafkaQuestions, kafkaSettingsFrom } from '@weir/shared/platform/kafka';
import { CALL_HEADER, CALL_PATH, remoteVaultCalls, VaultSenders } from '@weir/shared/platform/vault';
import { Answers, Questions, ServiceSeal } from '@weir/shared/platform/questions';
import { workspaceIdOf } from '../../libs/shared/src/tenancy/workspaces/token';
import { type Cluster, eventually } from '../support';
import { ALLOW_LOOPBACK, CANARY, holdsCanary, rawRequest, useDesk } from './vault.fixture';

const body = [Buffer.from('a row')];
const s3 = { region: 'us-east-1', payloadHash: hash('sha256', 'a row') };

/** The tests stand where an exporter does. */
export function describeRemoteVault(mode: { deployment: Cluster }) {
  describe('a vault in another process', () => {
    const desk = useDesk(mode);
    const egress = new Egress(ALLOW_LOOPBACK.WEIR_EGRESS_ALLOW);
    let kafka: KafkaQuestions;
    const env = () => mode.deployment.services.serviceEnv;
    beforeAll(() => void (kafka = new KafkaQuestions(kafkaSettingsFrom(env()), 'vault')));
    afterAll(() => Promise.all([kafka.close(), egress.close()]));

    function send(request = {}, operatorToken = env().WEIR_OPERATOR_TOKEN) {
      const seal = new ServiceSeal(operatorToken);
      const questions = new Questions(new Answers(), { transports: { vault: kafka }, seal });
      const vault = remoteVaultCalls(new URL(env().WEIR_VAULT_URL), seal);
      const whole = { method: 'PUT', url: `${desk.origin.url}/a`, body, ...request };
      return new VaultSenders(questions, vault, egress).send(workspaceIdOf(desk.api.token), 'model', whole);
    }

    it('signs for S3, for the bound origin alone', async () => {
      await desk.add({ kind: 's3', secret: `KEYID:${CANARY}` });
      await text((await eventually(() => send({ s3 }))).body);
      expect(desk.origin.last.headers.authorization).toMatch(/Credential=KEYID\/.*SignedHeaders=host;/);
      for (const url of ['http://127.0.0.1:1/a', `${desk.origin.url}@127.0.0.1:1/a`])
        await expect(send({ s3, url })).rejects.toMatchObject({ code: 'wrong-origin' });
    });

    it('makes the call itself when a session token has to go along', async () => {
      await desk.add({ kind: 's3', secret: `KEYID:${CANARY}:token${CANARY}` });
      desk.origin.answer = ({ headers }, response) => response.end(JSON.stringify(headers));
      expect(holdsCanary(await text((await send({ s3 })).body))).toBe(false);
      const { headers, body } = desk.origin.last;
      expect([headers['x-amz-security-token'], headers['content-length'], String(body)]).toEqual([
        `token${CANARY}`,
        '5',
        'a row',
      ]);
    });

    it('sends nothing if the sender has changed its mind by the time the connection stands', async () => {
      await desk.add();
      let requests = 0;
      desk.origin.stream = (_, response) => response.end(String(++requests));
      const overtaken = new Error('overtaken');
      const beforeSend = jest.fn(() => {
        if (beforeSend.mock.calls.length > 1) throw overtaken;
      });
      await expect(send({ beforeSend })).rejects.toBe(overtaken);
      expect(await text((await send()).body)).toBe('1');
    });

    it('does not trust a go-ahead that it got before it was frozen', async () => {
      await desk.add();
      const pid = mode.deployment.services.pid('vault');
      const overtaken = new Error('overtaken');
      const beforeSend = jest.fn(() => {
        if (beforeSend.mock.calls.length > 2) throw overtaken;
        if (beforeSend.mock.calls.length < 2) return;
        process.kill(pid, 'SIGSTOP');
        setTimeout(() => process.kill(pid, 'SIGCONT'), 1000);
      });
      await expect(send({ beforeSend })).rejects.toBe(overtaken);
      expect(desk.origin.seen).toEqual([]);
    });

    it('sends nothing once a sender that gave the go-ahead has been told of its abort', async () => {
      await desk.add();
      const pid = mode.deployment.services.pid('vault');
      const lease = new AbortController();
      const overtaken = new Error('overtaken');
      const beforeSend = jest.fn(() => {
        if (beforeSend.mock.calls.length !== 2) return;
        process.kill(pid, 'SIGSTOP');
        setImmediate(() => lease.abort(overtaken));
      });
      const sent = send({ beforeSend, signal: lease.signal }).finally(() => process.kill(pid, 'SIGCONT'));
      await expect(sent).rejects.toBe(overtaken);
      await text((await send({ body: [Buffer.from('later')] })).body);
      expect(desk.origin.seen.map(({ body }) => String(body))).toEqual(['later']);
    });

    it("aborts its request with the sender's signal", async () => {
      await desk.add();
      const lease = new AbortController();
      const overtaken = new Error('overtaken');
      let isClosed = false;
      desk.origin.answer = (_, response) => {
        response.once('close', () => (isClosed = true));
        lease.abort(overtaken);
      };
      await expect(send({ signal: lease.signal })).rejects.toBe(overtaken);
      await eventually(() => expect(isClosed).toBe(true));
    });

    it("serves only Weir's services, and not through the front door", async () => {
      await desk.add();
      await expect(send({}, desk.api.token)).rejects.toMatchObject({ code: 'not-a-service' });
      await expect(send({ s3 }, desk.api.token)).rejects.toThrow(/Only Weir's services/);
      const headers = { authorization: `Bearer ${desk.api.token}`, [CALL_HEADER]: '{}' };
      const replies = [env().WEIR_VAULT_URL, desk.api.url].map((url) =>
        rawRequest(url, CALL_PATH, headers, 'POST'),
      );
      expect((await Promise.all(replies)).map(({ status }) => status)).toEqual([401, 404]);
      expect(desk.origin.seen).toEqual([]);
    });
  });
}
