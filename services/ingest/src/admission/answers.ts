import { detailReply } from '#libs/runtime';

export const NOT_FOUND = detailReply(404, 'no webhook is registered at this URL');
export const OUT_OF_TOUCH = detailReply(503, 'the gateway cannot read its configuration');
