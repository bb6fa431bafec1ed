"""A host's files and commands behind one seam, so that tests can supply a made-up host."""

import os
import shlex
import shutil
import subprocess
from pathlib import Path
from typing import Dict, List, Optional, Sequence, Union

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
    def __init__(self, root: AnyPath = "/") -> None:
        self.root = Path(root)

    def path(self, path: AnyPath) -> Path:
        """An absolute path on the host. Paths that this object handed out pass unchanged."""
        path = Path(path)
        return path if self.root in path.parents else self.root / path.relative_to("/")

    def glob(self, directory: AnyPath, pattern: str) -> List[Path]:
        return sorted(self.path(directory).glob(pattern))

    def read(self, path: AnyPath) -> str:
        """An attribute's text; empty if it has none. sysfs says so by failing the read, with many an errno."""
        try:
            return self.path(path).read_text(encoding="utf-8", errors="replace").strip()
        except OSError:
            return ""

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
        try:
            return subprocess.run(
                [str(word) for word in argv],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                encoding="utf-8",
                errors="replace",
                cwd=cwd,
                env=environment(**(env or {})),
                timeout=timeout,
                check=False,
            )
        except OSError as error:
            raise Problem(
                f"{argv[0]} cannot be run: {error.strerror}.", "Install it; provision.yml installs what the hosts need."
            ) from error
        except subprocess.TimeoutExpired as error:
            raise Problem(f"`{command_line(argv)}` did not end within {timeout:g} s.") from error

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
            raise Problem(f"`{command_line(argv)}` exited with {done.returncode}:\n{said}", remedy)
        return done.stdout
