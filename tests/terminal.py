"""Run a program on a real pseudo-terminal, and wait for what it prints."""

import os
import re
import select
import signal
import struct
import subprocess
import time

ESCAPES = re.compile(rb"\x1b\[[0-9;?<>$ ]*[A-Za-z]")


class Terminal:
    def __init__(self, command, cwd, env, size=(120, 36)):
        import fcntl
        import termios

        self.master, slave = os.openpty()
        fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("HHHH", size[1], size[0], 0, 0))
        self.started = time.perf_counter()
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), slave)
        env = {name: value for name, value in env.items() if name not in ("COLUMNS", "LINES")}
        self.process = subprocess.Popen(
            command, cwd=cwd, env=env, start_new_session=True, **streams
        )
        os.close(slave)
        self.output = b""

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.process.send_signal(signal.SIGKILL)
        self.process.wait()
        os.close(self.master)

    def _read(self, seconds):
        if select.select([self.master], [], [], max(0, seconds))[0]:
            self.output += os.read(self.master, 1 << 16)

    def until(self, pattern, seconds=60):
        """The time from the start, or from the last `send`, until the pattern is printed."""
        while not re.search(pattern.encode(), ESCAPES.sub(b"", self.output)):
            if time.perf_counter() > self.started + seconds:
                raise TimeoutError(f"no {pattern} in {ESCAPES.sub(b'', self.output)[-2000:]}")
            self._read(0.1)
        return time.perf_counter() - self.started

    def send(self, keys):
        self.output, self.started = b"", time.perf_counter()
        os.write(self.master, keys.encode())

    def rest(self, seconds):
        end = time.perf_counter() + seconds
        while time.perf_counter() < end:
            self._read(end - time.perf_counter())

    def exit_code(self):
        try:
            while self.process.poll() is None and time.perf_counter() < self.started + 30:
                self._read(0.1)
        except OSError:  # The terminal closes with the program.
            pass
        return self.process.wait(5)
