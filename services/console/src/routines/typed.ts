export function itemsOf(text: string, separator: RegExp): string[] {
  return text
    .split(separator)
    .map((item) => item.trim())
    .filter(Boolean);
}

export function numberOf(text: string, label: string): number | null {
  if (text.trim() === '') return null;
  if (Number.isFinite(Number(text))) return Number(text);
  throw new Error(`${label} must be given in digits, such as 10 or 0.5`);
}
