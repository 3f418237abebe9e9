import { HookwellModule } from '@hookwell/client/nest';
import { Module } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { GitHubHandler } from './github.handler';

@Module({ imports: [HookwellModule.forRoot()], providers: [GitHubHandler] })
class AppModule {}

async function main(): Promise<void> {
  // It listens on no port. HookwellModule works the same in an application from NestFactory.create.
  const app = await NestFactory.createApplicationContext(AppModule);
  // So that Ctrl-C and SIGTERM let the running handlers finish.
  app.enableShutdownHooks();
}

void main();
