export { checked } from '#libs/client/sources';
