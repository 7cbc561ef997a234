"""The explorer in tmux: keys in, screen out."""
import contextlib
import os
import re
import shlex
import shutil
import signal
import tempfile
from pathlib import Path

from support.program import IBSCOPE, run
from support.waiting import wait_for


class Terminal:
    """Use it in a `with`. It runs a shell, so that what is left after the program can be seen."""

    def __init__(self, width=100, height=30):
        self.folder = Path(tempfile.mkdtemp(prefix="ibscope-tty-"))
        self.size = ("-x", width, "-y", height)

    def __enter__(self):
        (self.folder / "tmux.conf").write_text(
            "set -g status off\nset -g default-terminal tmux-256color\nset -g set-clipboard on\n")
        self.tmux("-u", "-f", self.folder / "tmux.conf", "new-session", "-d", *self.size,
                  "-c", self.folder, f"env HOME={self.folder} PS1='shell> ' sh -i")
        self.expect("shell>")
        self.session = int(self.mode("pane_pid"))
        return self

    def __exit__(self, *_):
        # After a mere hang-up the explorer would save its hints while their folder is removed.
        wait_for(self.kill_processes, lambda: f"{self.processes()} outlive the terminal")
        self.tmux("kill-server", status=None)
        shutil.rmtree(self.folder, ignore_errors=True)

    def processes(self):
        """The shell and all that it started, except those that have ended."""
        found = []
        for path in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(OSError):
                state, _, _, session = (path / "stat").read_bytes().rpartition(b")")[2].split()[:4]
                if int(session) == self.session and state != b"Z":
                    found.append(int(path.name))
        return found

    def kill_processes(self):
        """Returns whether none was left."""
        left = self.processes()
        for pid in left:
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        return not left

    def tmux(self, *args, **options):
        return run("tmux", "-S", self.folder / "socket", *args, **options).stdout

    def start(self, *args, env=None, until="1 Fabric"):
        """When the program ends, the shell prints "ended with STATUS"."""
        words = [*(f"{name}={value}" for name, value in (env or {}).items()), IBSCOPE, *args]
        (self.folder / "start").write_text(
            f"echo $$ >pid; exec env {shlex.join(map(str, words))}\n")
        self.tmux("send-keys", 'clear; sh start; echo "ended with $?"', "Enter")
        self.expect(until)
        return self

    def pid(self):
        return int((self.folder / "pid").read_text())

    def press(self, *keys):
        """Each by itself, as tmux names them."""
        for key in keys:
            self.tmux("send-keys", "--", key)

    def type(self, text):
        """In pieces too small to be taken for a paste."""
        for start in range(0, len(text), 8):
            self.tmux("send-keys", "-H", *(f"{byte:x}" for byte in text[start:start + 8].encode()))

    def prompt(self, sign, text):
        self.press(sign)
        wait_for(lambda: self.lines()[-1].startswith(sign), self.screen)
        self.type(text)
        wait_for(lambda: self.lines()[-1].endswith(text.rstrip()[-20:]), self.screen)

    def command(self, line):
        self.prompt(":", line)
        self.press("Enter")

    def search(self, words):
        self.prompt("/", words)
        self.press("Enter")

    def paste(self, text, bracketed=True):
        self.tmux("load-buffer", "-", stdin=text)
        self.tmux("paste-buffer", "-d", *(["-p"] if bracketed else []))

    def click(self, text):
        """On the first place that shows `text`."""
        self.expect(re.escape(text))
        y, line = next((y, line) for y, line in enumerate(self.lines()) if text in line)
        place = f"0;{line.index(text) + 1};{y + 1}"
        self.tmux("send-keys", "-l", f"\033[<{place}M\033[<{place}m")

    def resize(self, width, height):
        self.tmux("resize-window", "-x", width, "-y", height)

    def screen(self, colors=False):
        return self.tmux("capture-pane", "-p", *(["-e"] if colors else []))

    def lines(self):
        return self.screen().splitlines()

    def selected(self):
        """The text under the selection bar, in 256 colours."""
        found = re.search(r"\033\[48;5;25m([^│\n]*)", self.screen(colors=True))
        return re.sub(r"\033\[[\d;]*m", "", found[1]).strip() if found else ""

    def expect(self, pattern):
        return wait_for(lambda: re.search(pattern, self.screen(), re.M),
                        lambda: f"no {pattern!r} on:\n{self.screen()}")

    def expect_gone(self, pattern):
        wait_for(lambda: not re.search(pattern, self.screen(), re.M),
                 lambda: f"still {pattern!r} on:\n{self.screen()}")

    def expect_selected(self, pattern):
        return wait_for(lambda: re.search(pattern, self.selected()),
                        lambda: f"{self.selected()!r} is not {pattern!r} on:\n{self.screen()}")

    def mode(self, name):
        """One of tmux's flags, such as alternate_on."""
        return self.tmux("display-message", "-p", f"#{{{name}}}").strip()
