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
const SECOND = { ...MINUTE, second: '2-digit' } as const;

function clockOf(options: Intl.DateTimeFormatOptions): Record<'thisYear' | 'otherYear', Intl.DateTimeFormat> {
  return {
    thisYear: new Intl.DateTimeFormat('en', { ...DAY, ...options }),
    otherYear: new Intl.DateTimeFormat('en', { ...DAY, ...options, year: 'numeric' }),
  };
}

const CLOCKS = {
  second: clockOf(SECOND),
  minute: clockOf(MINUTE),
  full: clockOf({ ...SECOND, weekday: 'short', year: 'numeric' }),
};

/** In the browser's time zone. A time of another year always says its year. */
export function formatTime(at: string | number, to: keyof typeof CLOCKS = 'second'): string {
  const date = new Date(at);
  return CLOCKS[to][date.getFullYear() === new Date().getFullYear() ? 'thisYear' : 'otherYear'].format(date);
}

export function formatRelative(at: string, nowMs: number): string {
  const ms = Date.parse(at) - nowMs;
  const [unit, unitMs] = UNITS.find(([, each]) => Math.abs(ms) >= each) ?? [];
  return unit ? relative.format(Math.round(ms / unitMs), unit) : 'just now';
}

export function formatDuration(ms: number): string {
  if (ms < SECOND_MS) return `${Math.round(ms)} ms`;
  const [unit, unitMs] = ms < MINUTE_MS ? ['s', SECOND_MS] : ms < HOUR_MS ? ['min', MINUTE_MS] : ['h', HOUR_MS];
  return `${(ms / unitMs).toFixed(1)} ${unit}`;
}

export function formatCount(count: number, noun?: string): string {
  const digits = count.toLocaleString('en');
  return noun ? `${digits} ${noun}${count === 1 ? '' : 's'}` : digits;
}

export function formatBytes(bytes: number): string {
  if (bytes < 2 ** 10) return formatCount(bytes, 'byte');
  return bytes < 2 ** 20 ? `${(bytes / 2 ** 10).toFixed(1)} KiB` : `${(bytes / 2 ** 20).toFixed(1)} MiB`;
}

const HIDDEN = /[\p{Cc}\p{Cs}\p{Bidi_Control}\u200b\u{e0000}-\u{e007f}]/gu;

/** Writes out what would not show, or would reorder its neighbours. Line ends and tabs stay where `lines` is set. */
export function visible(text: string, lines = false): string {
  return text.replace(HIDDEN, (character) => {
    if (lines && '\n\r\t'.includes(character)) return character;
    return character.replace(/[^]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
  });
}
