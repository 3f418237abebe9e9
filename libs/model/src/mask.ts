/** Stands in for a value that the reader's role may not see. */
export const MASKED = '[masked]';
