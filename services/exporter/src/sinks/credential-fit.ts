import { Problem } from '@weir/shared/contracts/problems';
import type { CredentialUse } from '@weir/shared/contracts/questions';

/** Refuses a credential of another kind, or one that is bound to another origin than the URL's. */
export function expectFit(credential: CredentialUse, kinds: CredentialUse['kind'][], { origin }: URL): void {
  const remedy = `Add one with "weir credential add NAME --kind ${kinds.join('|')} --origin ${origin}".`;
  if (!kinds.includes(credential.kind)) {
    const fault = `This sink cannot use a credential of kind ${credential.kind}.`;
    throw new Problem(400, 'wrong-credential-kind', `${fault} ${remedy}`);
  }
  if (credential.origin !== origin) {
    const fault = `The credential is for ${credential.origin}, and the target is at ${origin}.`;
    throw new Problem(400, 'wrong-credential-origin', `${fault} ${remedy}`);
  }
}
