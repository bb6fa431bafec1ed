"""How librpmem reaches rpmemd: through an sshd of our own, which runs only during a point and only that command.

So root's authorized_keys and the host's sshd stay as they are.
"""

import shutil
from pathlib import Path
from typing import List

from ..settings.fixture import Fixture

DIRECTORY = "/run/rpma-testbed/rpmem"
CLIENT = """Host *
    IdentityFile {directory}/key
    IdentitiesOnly yes
    IdentityAgent none
    BindAddress {address}
    HostKeyAlias rpmemd
    UserKnownHostsFile {directory}/known_hosts
    StrictHostKeyChecking yes
    LogLevel ERROR
"""
# Without PAM, sshd refuses a root whose password is locked. The point adds the port and the forced command.
SERVER = """HostKey {directory}/key
AuthorizedKeysFile {directory}/authorized_keys
AuthenticationMethods publickey
AllowUsers root
PermitRootLogin prohibit-password
DisableForwarding yes
PermitTTY no
PermitUserRC no
UsePAM yes
PidFile none
LogLevel ERROR
"""


class RpmemKey(Fixture):
    """The key with which the initiator logs in, or the target's host key."""

    kind = "RpmemKey"
    title = "the key for rpmemd on {address}"
    remedy = f"Look in {DIRECTORY}."
    opens_host = True

    @property
    def directory(self) -> Path:
        return self.host.path(f"{DIRECTORY}/{self.args['address']}")

    def signs(self) -> List[bool]:
        return [self.directory.exists(), (self.directory / "key.pub").exists()]

    def make(self) -> None:
        self.directory.mkdir(mode=0o700, parents=True)
        self.host.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-C", "", "-f", self.directory / "key"])

    def remove(self) -> None:
        shutil.rmtree(self.directory)
