// `ts-node --esm` fails on Node 20, so the loader is registered by hand.
import { register } from 'node:module';

register('ts-node/esm', import.meta.url);
