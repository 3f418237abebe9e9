import { OnWebhook, WebhookEvent } from '@hookwell/client/nest';
import { Injectable, Logger } from '@nestjs/common';

@Injectable()
export class GitHubHandler {
  private readonly logger = new Logger(GitHubHandler.name);

  @OnWebhook('issues')
  onIssue(event: WebhookEvent): void {
    const { action, issue } = event.json<{ action: string; issue: { title: string } }>();
    this.logger.log(`Issue ${action}: ${JSON.stringify(issue.title)}`);
  }

  @OnWebhook('ping', 'push', 'pull_request*')
  onOther(event: WebhookEvent): void {
    this.logger.log(`${event.type}, ${event.body.length} bytes, as ${event.id}`);
  }
}
