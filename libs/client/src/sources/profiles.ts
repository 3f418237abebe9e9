export { profileOfSource } from '#libs/vendors';
