import type { DiscoveryService } from '@nestjs/core';
import { isObservable, lastValueFrom } from 'rxjs';
import { compileGlob } from '../../../model/src/index.js';
import type { WebhookEvent } from '../event.js';

const MARKS = 'hookwell:on-webhook';

/** Each marked method of a class, with its patterns. */
type Marks = ReadonlyMap<string | symbol, readonly string[]>;

export interface Listener {
  takes(type: string): boolean;
  call(event: WebhookEvent): Promise<void>;
}

function marksOf(target: object): Marks {
  return (Reflect.getMetadata(MARKS, target) as Marks | undefined) ?? new Map();
}

/** Calls this method with each event of these types, in which `*` stands for any characters. Without a type, with all. */
export function OnWebhook(...types: string[]): MethodDecorator {
  if (types.some((type) => typeof type !== 'string' || !/^[^\s,]([^,]*[^\s,])?$/.test(type)))
    throw new TypeError("Give each type by itself, with no space at its ends: @OnWebhook('push', 'invoice.*').");
  return (target, method) => {
    if (typeof target === 'function') throw new TypeError(`@OnWebhook cannot mark the static ${String(method)}.`);
    // On the class and not on the function, which another decorator may replace.
    const marks = marksOf(target);
    const patterns = [...(marks.get(method) ?? []), ...(types.length > 0 ? types : ['*'])];
    Reflect.defineMetadata(MARKS, new Map(marks).set(method, patterns), target);
  };
}

/** The marked methods of the application's providers and controllers. */
export function findListeners(discovery: DiscoveryService): Listener[] {
  // A provider can be registered under several tokens.
  const instances = new Set<Record<string | symbol, (event: WebhookEvent) => unknown>>();
  for (const wrapper of [...discovery.getProviders(), ...discovery.getControllers()]) {
    const instance: unknown = wrapper.instance;
    if (typeof instance !== 'object' || !instance || marksOf(instance).size === 0) continue;
    if (wrapper.isTransient || !wrapper.isDependencyTreeStatic())
      throw new Error(`${instance.constructor.name} has @OnWebhook, so it and what it injects must be singletons.`);
    instances.add(instance as never);
  }
  return [...instances].flatMap((instance) =>
    [...marksOf(instance)].map(([method, patterns]): Listener => {
      const tests = patterns.map((pattern) => compileGlob(pattern, '*'));
      return {
        takes: (type) => tests.some((test) => test(type)),
        async call(event) {
          const result = await instance[method]!(event);
          if (isObservable(result)) await lastValueFrom(result, { defaultValue: undefined });
        },
      };
    }),
  );
}
