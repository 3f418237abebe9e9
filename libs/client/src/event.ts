import { parseJson, parseJsonText } from '../../model/src/index.js';

export const NO_TYPE = 'hookwell.event';

const FORM_MEDIA = /^\s*application\/x-www-form-urlencoded\s*(?:;|$)/i;

export type WebhookEventFields = Omit<WebhookEvent, 'text' | 'json'>;

/** The event is done with when the handler returns, or its promise resolves. */
export type WebhookHandler<Event = WebhookEvent> = (event: Event) => unknown;

/** A lone `payload` that is JSON, as GitHub and Slack send, or else the fields. A repeated name has all its values. */
function readForm(text: string): unknown {
  const form = new URLSearchParams(text);
  const payload = form.size === 1 ? parseJsonText(form.get('payload') ?? '') : undefined;
  if (payload?.ok) return payload.value;
  const fields = new Map<string, string[]>();
  for (const [name, value] of form) {
    const values = fields.get(name);
    if (values) values.push(value);
    else fields.set(name, [value]);
  }
  return Object.fromEntries([...fields].map(([name, values]) => [name, values.length > 1 ? values : values[0]]));
}

/** What a handler gets. A test can make its own: `new WebhookEvent({ type, body })`. */
export class WebhookEvent {
  /** The run's id. An event that comes again has the same one. */
  readonly id: string;
  /** Such as `invoice.paid`. It is `hookwell.event` where the sender names none. */
  readonly type: string;
  /** `content-type` and the vendor's event headers, by their names in lower case. */
  readonly headers: Readonly<Record<string, string | undefined>>;
  readonly body: Buffer;
  /** The sender's query, without its `?`. */
  readonly query: string;
  readonly routineId: string;
  readonly receivedAt: string;
  /** How often the event has been handed out, from 1. */
  readonly attempt: number;
  /** Aborts when the handler should give up. What it returns after that counts for nothing. */
  readonly signal: AbortSignal;

  constructor(fields: Pick<WebhookEventFields, 'type' | 'body'> & Partial<WebhookEventFields>) {
    this.id = fields.id ?? 'run_test';
    this.type = fields.type;
    this.headers = fields.headers ?? {};
    this.body = fields.body;
    this.query = fields.query ?? '';
    this.routineId = fields.routineId ?? 'rtn_test';
    this.receivedAt = fields.receivedAt ?? new Date().toISOString();
    this.attempt = fields.attempt ?? 1;
    this.signal = fields.signal ?? new AbortController().signal;
  }

  text(): string {
    return this.body.toString();
  }

  /** Reads JSON, a form whose `payload` is JSON, or a form's fields. An integer past 2^53 is a BigInt. */
  json<Data = unknown>(): Data {
    const parsed = parseJson(this.body);
    if (parsed.ok) return parsed.value as Data;
    // curl calls everything a form, broken JSON too.
    const isForm = FORM_MEDIA.test(this.headers['content-type'] ?? '') && !/^\s*[[{]/.test(this.text());
    if (isForm) return readForm(this.text()) as Data;
    throw new SyntaxError(`The body of ${this.id} ${parsed.detail}. Read it with text() or body.`);
  }
}
