const MIB = 2 ** 20;

export interface Limits {
  timeMs: number;
  memoryBytes: number;
  /** Of the body that the transform returns. */
  resultBytes: number;
}

/** What one run may use. The limits grow with each whole MiB of the body, so that any stored event can be transformed. */
export function limitsFor(bodyBytes: number): Limits {
  const mebibytes = Math.floor(bodyBytes / MIB);
  return {
    timeMs: 1000 + 500 * mebibytes,
    memoryBytes: (64 + 16 * mebibytes) * MIB,
    resultBytes: MIB / 2 + 4 * bodyBytes,
  };
}

export function isLarge(bodyBytes: number): boolean {
  return bodyBytes >= MIB;
}
