"""A host's files and commands behind one seam, so that tests can supply a made-up host."""

import contextlib
import json
import os
import shlex
import shutil
import subprocess
from pathlib import Path
from typing import Any, Dict, FrozenSet, List, Optional, Sequence, Union

from . import destructive, kernel_log
from .problem import Problem, tail

AnyPath = Union[str, Path]

# A login shell that is not root's lacks these, and sudo does not always add them.
SYSTEM_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
BOOT_ID = "/proc/sys/kernel/random/boot_id"


def environment(**extra: str) -> Dict[str, str]:
    """The environment of every command: tools' output is parsed, so it must not be translated."""
    return {**os.environ, "LC_ALL": "C", "PATH": os.environ.get("PATH", "/usr/bin") + ":" + SYSTEM_PATH, **extra}


def command_line(argv: Sequence[AnyPath]) -> str:
    return " ".join(shlex.quote(str(word)) for word in argv)


class Host:
    # What a permit of the erase gate allows the present command to destroy.
    erasable: FrozenSet[str] = frozenset()

    def __init__(self, root: AnyPath = "/") -> None:
        self.root = Path(root)
        self._below_root = str(self.root).rstrip("/") + "/"

    def _locate(self, path: AnyPath) -> str:
        """Works on text, as pathlib would take longer than the kernel does to read an attribute."""
        text = str(path)
        if not text.startswith("/"):
            raise ValueError(f"{text!r} is not an absolute path.")
        return text if text.startswith(self._below_root) else self._below_root + text[1:]

    def path(self, path: AnyPath) -> Path:
        """An absolute path on the host. Paths that this object handed out pass unchanged."""
        return Path(self._locate(path))

    def glob(self, directory: AnyPath, pattern: str) -> List[Path]:
        return sorted(self.path(directory).glob(pattern))

    def read(self, path: AnyPath) -> str:
        """An attribute's text; empty if it has none. sysfs says so by failing the read, with many an errno."""
        try:
            with open(self._locate(path), encoding="utf-8", errors="replace") as stream:  # noqa: PTH123
                return stream.read().strip()
        except OSError:
            return ""

    def read_record(self, path: AnyPath, remedy: str) -> Dict[str, Any]:
        """A JSON file of ours; empty if there is none."""
        try:
            return dict(json.loads(self.path(path).read_bytes()))
        except FileNotFoundError:
            return {}
        except (ValueError, TypeError) as error:
            raise Problem(f"{path} is damaged: {error}.", remedy) from error

    def write_whole(self, path: AnyPath, text: str) -> None:
        """The file appears whole or not at all, even if the power goes."""
        target = self.path(path)
        partial = target.with_name(f".{target.name}.partial")
        target.parent.mkdir(parents=True, exist_ok=True)
        with partial.open("w", encoding="utf-8") as stream:
            stream.write(text)
            stream.flush()
            os.fsync(stream.fileno())
        partial.replace(target)

    def remove(self, *paths: AnyPath) -> None:
        """Removes those of the files that exist."""
        for path in paths:
            with contextlib.suppress(FileNotFoundError):
                self.path(path).unlink()

    def boot_id(self) -> str:
        return self.read(BOOT_ID)

    def has(self, program: str) -> bool:
        return shutil.which(program, path=environment()["PATH"]) is not None

    def attempt(
        self,
        argv: Sequence[AnyPath],
        cwd: Optional[Path] = None,
        env: Optional[Dict[str, str]] = None,
        timeout: float = 300,
    ) -> "subprocess.CompletedProcess[str]":
        """Run a command whose failure is an answer."""
        words = [str(word) for word in argv]
        destructive.require_permit(words, self.erasable)
        try:
            process = subprocess.Popen(
                words,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                encoding="utf-8",
                errors="replace",
                cwd=cwd,
                env=environment(**(env or {})),
            )
        except OSError as error:
            raise Problem(
                f"{argv[0]} cannot be run: {error.strerror}.", "Install it; provision.yml installs what the hosts need."
            ) from error
        with process:
            try:
                output, errors = process.communicate(timeout=timeout)
            except subprocess.TimeoutExpired as error:
                process.kill()
                raise Problem(f"`{command_line(argv)}` did not end within {timeout:g} s.") from error
        if process.returncode < 0:
            errors += self._describe_death(words[0], process.pid, -process.returncode)
        return subprocess.CompletedProcess(words, process.returncode, output, errors)

    def _describe_death(self, program: str, pid: int, signal: int) -> str:
        messages = (text for _, text in kernel_log.records(self.path(kernel_log.KMSG)) or [])
        reason = kernel_log.cause_of_death(messages, pid)
        said = f" The kernel says: {reason}" if reason else ""
        return f"\n{program} was killed by {kernel_log.signal_name(signal)}.{said}\n"

    def run(
        self,
        argv: Sequence[AnyPath],
        remedy: str = "",
        cwd: Optional[Path] = None,
        env: Optional[Dict[str, str]] = None,
        timeout: float = 300,
    ) -> str:
        """Run a command that must succeed, and return its output."""
        done = self.attempt(argv, cwd, env, timeout)
        if done.returncode:
            said = tail(done.stderr, 15) or tail(done.stdout, 15)
            how = f"exited with {done.returncode}" if done.returncode > 0 else "died"
            raise Problem(f"`{command_line(argv)}` {how}:\n{said}", remedy)
        return done.stdout
