import { InvalidArgumentError } from 'commander';

export interface Options {
  rounds: number;
  events?: number;
  seconds?: number;
  stored: number;
  profile?: boolean;
}

export function upTo(most: number): (text: string) => number {
  return (text) => {
    if (/^[1-9]\d*$/.test(text) && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`It must be a whole number from 1 to ${most}.`);
  };
}
