// Loaded ahead of the command. It sends the signal at the worst moment: when a file is part written.
const fs = require('node:fs');

const { writeSync } = fs;
fs.writeSync = (fd, ...rest) => {
  const written = writeSync(fd, ...rest);
  if (fd > 2) {
    fs.writeSync = writeSync;
    process.kill(process.pid, process.env.SIGNAL_TO_SEND);
  }
  return written;
};
