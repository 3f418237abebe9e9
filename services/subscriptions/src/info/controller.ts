import { createRequire } from 'node:module';
import { Controller } from '@nestjs/common';
import type { Answer, Info } from '#libs/api';
import { ServiceContext } from '#libs/nest';
import { Operation } from '#libs/rest';
import { listenerUrl } from '#libs/runtime';
import { describeProfile, PROFILES } from '#libs/vendors';
import { GatewayUrl } from '../relay/gateway-url.js';
import { Installer } from '../workspaces/installer.js';

@Controller()
export class InfoController {
  constructor(
    private readonly installer: Installer,
    private readonly gatewayUrl: GatewayUrl,
    private readonly context: ServiceContext,
  ) {}

  @Operation('readInfo')
  info(): Info {
    const { apiUrl, host, apiPort } = this.context.settings;
    return {
      gateway_url: this.gatewayUrl.current,
      runs_url: this.context.settings.runsUrl,
      console_url: apiUrl === listenerUrl(host, apiPort) ? null : apiUrl,
      kek_public_key: this.installer.kek.pem,
    };
  }

  @Operation('listProfiles')
  profiles(): Answer<'listProfiles'> {
    return { profiles: PROFILES.map(describeProfile) };
  }

  @Operation('readOpenApi')
  openApi(): Answer<'readOpenApi'> {
    return createRequire(import.meta.url)('#proto/openapi.json') as Answer<'readOpenApi'>;
  }

  @Operation('readFileSchema')
  fileSchema(): Answer<'readFileSchema'> {
    return createRequire(import.meta.url)('#proto/workspace.schema.json') as Answer<'readFileSchema'>;
  }
}
