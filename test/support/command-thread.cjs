// Runs the built command again and again in one thread, as starting Node takes longer than most
// commands do. Each run loads the program afresh, so nothing but V8's compiled code is kept.
const fs = require('node:fs');
const { dirname } = require('node:path');
const { setImmediate } = require('node:timers');
const v8 = require('node:v8');
const vm = require('node:vm');
const { receiveMessageOnPort, workerData } = require('node:worker_threads');

const { main, port, asked, answered } = workerData;
let written;

const { write, writeSync } = fs;
fs.writeSync = (fd, data, ...rest) => {
  if (!(fd in written)) return writeSync(fd, data, ...rest);
  const bytes = Buffer.from(data).subarray(typeof data === 'string' ? 0 : rest[0]);
  written[fd].push(bytes);
  return bytes.length;
};
fs.write = (fd, ...rest) =>
  fd in written
    ? rest.pop()(null, { bytesWritten: fs.writeSync(fd, ...rest) })
    : write(fd, ...rest);
process.exit = (status) => void (process.exitCode = status);
// The command's tuning of the heap would hold for the tests too.
v8.setFlagsFromString = () => undefined;
vm.runInNewContext = () => () => undefined;

function startNext() {
  Atomics.wait(asked, 0, 0);
  Atomics.store(asked, 0, 0);
  written = { 1: [], 2: [] };
  process.exitCode = undefined;
  process.argv = [process.execPath, main, ...receiveMessageOnPort(port).message];
  for (const path of Object.keys(require.cache))
    if (path.startsWith(dirname(main))) delete require.cache[path];
  module.children.length = 0;
  require(main);
}

process.on('beforeExit', () => {
  for (const listener of process.listeners('exit')) if (!atStart.has(listener)) listener();
  const [stdout, stderr] = [Buffer.concat(written[1]), Buffer.concat(written[2])];
  port.postMessage({ status: process.exitCode ?? 0, stdout, stderr });
  Atomics.store(answered, 0, 1);
  Atomics.notify(answered, 0);
  setImmediate(startNext);
});
const atStart = new Set(process.listeners('exit'));
startNext();
