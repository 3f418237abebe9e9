import { type Digest, shorten } from './digest.js';

/** Slack refuses a text object that is longer. */
const MAX_TEXT_LENGTH = 3000;

/** Mentions and links are written in angle brackets, so with these three escaped, `<!channel>` is only text. */
function escaped(text: string): string {
  const safe = text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
  return shorten(safe, MAX_TEXT_LENGTH).replace(/&\w*…$/, '…');
}

/** Slack looks for no markup and no bare `@here` in `plain_text`. */
function plainText(text: string): object {
  return { type: 'plain_text', text: escaped(text), emoji: false };
}

/** A message for an incoming webhook. `text` is what a notification shows. */
export function slackMessage({ summary, fields }: Digest, runId: string): object {
  const details = fields.map(([name, value]) => `${name}: ${value}`).join('\n');
  return {
    text: escaped(summary),
    mrkdwn: false,
    unfurl_links: false,
    unfurl_media: false,
    blocks: [
      ...[summary, details].filter(Boolean).map((text) => ({ type: 'section', text: plainText(text) })),
      { type: 'context', elements: [plainText(`Hookwell run ${runId}`)] },
    ],
  };
}
