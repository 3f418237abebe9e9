export { stopSignal } from '#libs/runtime';
