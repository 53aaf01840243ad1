import 'reflect-metadata';
import type { InjectionToken, Provider, Type } from '@nestjs/common';

type Token = InjectionToken;

/**
 * Makes the providers that a NestJS module lists, as NestJS would. That takes a millisecond, where starting an
 * application takes a hundred, and every crash needs a new one.
 */
export class Injector {
  private readonly providers = new Map<Token, Provider>();
  private readonly made = new Map<Token, unknown>();

  /** Of two providers for one token, the later counts. What none provides comes from `parent`. */
  constructor(
    providers: Provider[],
    private readonly parent?: Injector,
  ) {
    for (const provider of providers)
      this.providers.set('provide' in provider ? provider.provide : provider, provider);
  }

  get<Instance>(token: InjectionToken<Instance>, isOptional = false): Instance {
    const provider = this.providers.get(token);
    if (provider) {
      if (!this.made.has(token)) this.made.set(token, this.make(provider));
      return this.made.get(token) as Instance;
    }
    if (this.parent) return this.parent.get(token, isOptional);
    if (isOptional) return undefined as Instance;
    throw new Error(`The simulation has no provider for ${(token as Type).name}.`);
  }

  /** Makes everything, and calls a lifecycle hook of those that have it. */
  async call(hook: 'onModuleInit' | 'onApplicationBootstrap'): Promise<void> {
    const instances = Array.from(this.providers.keys(), (token) => this.get(token));
    for (const instance of instances) await instance?.[hook]?.();
  }

  private make(provider: Provider): unknown {
    if ('useValue' in provider) return provider.useValue;
    if ('useExisting' in provider) return this.get(provider.useExisting);
    if ('useFactory' in provider)
      return provider.useFactory(...(provider.inject ?? []).map((token) => this.get(token as Token)));
    const Class = 'useClass' in provider ? provider.useClass : provider;
    const tokens: Token[] = Reflect.getMetadata('design:paramtypes', Class) ?? [];
    const optional: number[] = Reflect.getMetadata('optional:paramtypes', Class) ?? [];
    return new Class(...tokens.map((token, at) => this.get(token, optional.includes(at))));
  }
}

/** With those of the modules that it imports. */
export function providersOf(module: Type): Provider[] {
  const imports: Type[] = Reflect.getMetadata('imports', module) ?? [];
  return [...imports.flatMap(providersOf), ...(Reflect.getMetadata('providers', module) ?? [])];
}
