import { DAY_MS, HOUR_MS, MINUTE_MS, SECOND_MS } from '#libs/model';

const UNITS = [
  ['day', DAY_MS],
  ['hour', HOUR_MS],
  ['minute', MINUTE_MS],
  ['second', SECOND_MS],
] as const;

const relative = new Intl.RelativeTimeFormat('en');
const DAY = { month: 'short', day: 'numeric' } as const;
const MINUTE = { hour: '2-digit', minute: '2-digit', hourCycle: 'h23' } as const;
const CLOCKS = {
  second: new Intl.DateTimeFormat('en', { ...DAY, ...MINUTE, second: '2-digit' }),
  minute: new Intl.DateTimeFormat('en', { ...DAY, ...MINUTE }),
};

/** In the browser's time zone. */
export function formatTime(at: string | number, to: keyof typeof CLOCKS = 'second'): string {
  return CLOCKS[to].format(new Date(at));
}

export function formatRelative(at: string, nowMs: number): string {
  const ms = Date.parse(at) - nowMs;
  const [unit, unitMs] = UNITS.find(([, each]) => Math.abs(ms) >= each) ?? [];
  return unit ? relative.format(Math.round(ms / unitMs), unit) : 'just now';
}

export function formatCount(count: number, noun?: string): string {
  const digits = count.toLocaleString('en');
  return noun ? `${digits} ${noun}${count === 1 ? '' : 's'}` : digits;
}

export function formatBytes(bytes: number): string {
  return bytes < 1024 ? formatCount(bytes, 'byte') : `${(bytes / 1024).toFixed(1)} KiB`;
}

const HIDDEN = /[\p{Cc}\p{Cs}\p{Bidi_Control}\u200b\u{e0000}-\u{e007f}]/gu;

/** Writes out what would not show, or would reorder its neighbours. Line ends and tabs stay where `lines` is set. */
export function visible(text: string, lines = false): string {
  return text.replace(HIDDEN, (character) => {
    if (lines && '\n\r\t'.includes(character)) return character;
    return character.replace(/[^]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
  });
}
