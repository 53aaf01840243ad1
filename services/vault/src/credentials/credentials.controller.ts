import { Controller } from '@nestjs/common';
import type { CredentialInfo, InputOf } from '@weir/shared/contracts/api';
import { Input, Serves, Who } from '@weir/shared/tenancy/admission';
import type { Caller } from '@weir/shared/tenancy/workspaces';
import { CredentialAdmin } from './credential-admin';

@Controller()
export class CredentialsController {
  constructor(private readonly credentials: CredentialAdmin) {}

  @Serves('addCredential')
  add(@Who() caller: Caller, @Input() request: InputOf<'addCredential'>): Promise<CredentialInfo> {
    return this.credentials.add(caller, request);
  }

  @Serves('listCredentials')
  list(@Who() caller: Caller): Promise<CredentialInfo[]> {
    return this.credentials.list(caller);
  }

  @Serves('rotateCredential')
  rotate(@Who() caller: Caller, @Input() request: InputOf<'rotateCredential'>): Promise<CredentialInfo> {
    return this.credentials.rotate(caller, request);
  }

  @Serves('revokeCredential')
  revoke(@Who() caller: Caller, @Input() { name }: InputOf<'revokeCredential'>): Promise<CredentialInfo> {
    return this.credentials.revoke(caller, name);
  }
}
