/** The largest body that any source can be set to take. */
export const MAX_BODY_BYTES = 32 * 2 ** 20;
