import type { OutboundReply, OutboundRequest, Signing } from '../egress';
import { Problem } from '../../contracts/problems';
import { callThroughVault } from './remote-call';
import type { CredentialUse } from './senders';
import type { ServiceSeal } from './service-seal';
import { type CredentialRef, type SignAnswer, type SignQuestion, VaultQuestions } from './vault-questions';

type Name = 'describe' | 'sign';

/** The vault in another process: small questions go over Kafka, and calls over HTTP. */
export class RemoteVault extends VaultQuestions {
  constructor(
    private readonly questions: { ask(name: string, payload: string): Promise<string> },
    private readonly url: URL | undefined,
    private readonly seal: ServiceSeal,
  ) {
    super();
  }

  describe(credential: CredentialRef): Promise<CredentialUse & { id: string }> {
    return this.ask('describe', credential);
  }

  sign(credential: CredentialRef, question: SignQuestion): Promise<SignAnswer> {
    return this.ask('sign', credential, question);
  }

  async call(credential: CredentialRef, request: OutboundRequest & Signing): Promise<OutboundReply> {
    if (this.url) return callThroughVault(this.url, this.seal, credential, request);
    throw new Problem(
      503,
      'vault-unavailable',
      "The exporter does not know where the vault is. The operator must set WEIR_VAULT_URL to the vault's own address.",
    );
  }

  private async ask<Answer>(name: Name, ...parts: unknown[]): Promise<Answer> {
    return this.seal.openAnswer(await this.questions.ask(name, this.seal.seal(name, parts)));
  }
}

/** The other end of `RemoteVault`'s questions. */
export function vaultHandlers(
  vault: VaultQuestions,
  seal: ServiceSeal,
): Record<Name, (sealed: string) => Promise<string>> {
  const handler = (name: Name) => async (sealed: string) => {
    const [credential, question] = seal.open<[CredentialRef, SignQuestion]>(name, sealed);
    return seal.sealAnswer(vault[name](credential, question));
  };
  return { describe: handler('describe'), sign: handler('sign') };
}
