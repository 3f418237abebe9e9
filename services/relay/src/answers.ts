import { detailReply } from '#libs/runtime';

export const NOT_A_ROUTE = detailReply(404, 'this relay serves webhook URLs only');
export const TOO_MANY = detailReply(429, 'too many requests to this route from your address');
export const BUSY = detailReply(503, 'the gateway is busy');
export const SILENT = detailReply(503, 'the gateway did not answer in time; sending it again is safe');

/** One answer for an unknown account, an absent gateway and an unknown route, so that a guess learns nothing. */
export const NO_GATEWAY = detailReply(503, 'no gateway serves this URL now: it is offline, or the URL is unknown');
