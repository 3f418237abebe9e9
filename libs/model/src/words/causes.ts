interface Cause {
  title: string;
  advice: string;
}

const RETRY = 'The sender was told to try again.';

export const CAUSES: Record<string, Cause> = {
  signature_mismatch: {
    title: 'The signature does not match',
    advice: 'The sender has another secret, or something on the way changed the body.',
  },
  signature_missing: {
    title: 'The signature is missing',
    advice: 'Set the secret at the sender, and let any proxy pass its headers on.',
  },
  header_invalid: {
    title: 'A header is missing or malformed',
    advice: 'Check that the source is for this vendor, and that no proxy drops headers.',
  },
  timestamp_outside_window: {
    title: 'The signed time is too far from now',
    advice: "Check both machines' clocks. A retry must be signed afresh.",
  },
  key_expired: { title: 'The key has expired', advice: 'These are held, not lost. Rotate the key, then release them.' },
  hold_full: {
    title: 'The key has expired, and no more can be held',
    advice: 'These were not kept. Rotate the key now, and have the vendor send them again.',
  },
  family_conflict: {
    title: 'The event header contradicts the body',
    advice: 'The header is not signed, so the request may have been altered.',
  },
  handshake_refused: {
    title: 'A set-up request was refused',
    advice: 'Check the secret or the verify token in the vendor’s form.',
  },
  body_invalid: {
    title: 'The body cannot be read',
    advice: 'Correct it at the sender. The same id can be sent again.',
  },
  body_too_large: {
    title: 'The body is too large',
    advice: "Raise the source's max_body_bytes, up to 32 MiB. A routine's own URL takes 64 KiB.",
  },
  unsupported_media_type: { title: 'The content type is not JSON', advice: 'Send Content-Type: application/json.' },
  secret_missing: { title: 'The routine has no secret yet', advice: 'Make one, and give it to the sender.' },
  unsupported_encoding: { title: 'The body is compressed', advice: 'Turn compression off at the sender.' },
  method_not_allowed: {
    title: 'The method is not allowed',
    advice: 'This is often a browser or a link preview opening the URL.',
  },
  rate_limited: { title: 'Too many requests', advice: `${RETRY} HOOKWELL_RATE_LIMIT raises the limit.` },
  no_verdict: {
    title: 'It could not be recorded in time',
    advice: 'Check the database. The delivery waits in the broker, and is admitted when it answers.',
  },
  broker_down: { title: 'The broker was unreachable', advice: `${RETRY} Check nats-server.` },
  intake_full: { title: 'Too much was waiting to be recorded', advice: `${RETRY} Check the database.` },
  disk_full: { title: 'The broker could not write to its disk', advice: `${RETRY} Free some space there.` },
  busy: { title: 'The gateway was too busy', advice: RETRY },
  prompt_too_long: {
    title: 'The prompt would be too long',
    advice: "Send less data, or shorten the routine's instruction.",
  },
  key_unreadable: {
    title: 'The key cannot be used',
    advice: 'It is not of the form that the vendor uses, or is sealed under another KEK. Rotate it.',
  },
  key_unavailable: {
    title: "The vendor's key could not be fetched",
    advice: `${RETRY} Check that the gateway reaches the vendor over HTTPS, and for Plaid the client id and secret.`,
  },
  other_account: {
    title: 'It was for another account or topic',
    advice: "If it was meant for this source, correct the account or topic by rotating the source's key.",
  },
  other_connection: {
    title: "It was for another of the broker's connections",
    advice: "If it was meant for this source, check the connection's upstream id.",
  },
  slow_upload: { title: 'A slow upload was dropped', advice: `${RETRY} Many bodies were arriving at once.` },
  set_aside: {
    title: 'It could not be processed',
    advice: 'This is a fault in Hookwell. An operator can list what was set aside.',
  },
  duplicate: {
    title: 'Duplicates',
    advice: 'The sender got its success, and nothing ran twice. To run the event again, replay its original.',
  },
  collision: {
    title: 'A known id with another body, or the reverse',
    advice: 'It was answered as a repeat. Someone may be replaying a captured request.',
  },
};

export function causeOf(code: string): Cause {
  return CAUSES[code] ?? { title: code.charAt(0).toUpperCase() + code.slice(1).replaceAll('_', ' '), advice: '' };
}
