"""Through a real OpenSSH server on 127.0.0.1, with throwaway keys."""

import os
import shlex
import shutil
import socket
import subprocess
from pathlib import Path

import pytest

from tests.terminal import TRACETUI, Terminal, alive, descendants, wait_until

SSHD = shutil.which("sshd", path="/usr/sbin:/usr/local/sbin")


@pytest.fixture
def server(tmp_path):
    """The server's process, and the command that logs in to it."""
    # As root, sshd needs that folder. NEED_SSHD turns the skip into a failure.
    usable = SSHD and (os.geteuid() != 0 or Path("/run/sshd").exists())
    if not usable and not os.environ.get("NEED_SSHD"):
        pytest.skip("no usable sshd; install openssh-server to test over SSH")
    for key in ("host", "user"):
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key], check=True)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    Path("known").write_text(f"[127.0.0.1]:{port} {Path('host.pub').read_text()}")
    Path("config").write_text(
        f"ListenAddress 127.0.0.1:{port}\nHostKey {tmp_path}/host\nPidFile none\nStrictModes no\n"
        f"AuthorizedKeysFile {tmp_path}/user.pub\nAuthenticationMethods publickey\nUsePAM yes\n"
    )
    options = "-F none -i user -o IdentitiesOnly=yes -o BatchMode=yes -o UserKnownHostsFile=known"
    with subprocess.Popen([SSHD, "-De", "-f", tmp_path / "config"], stderr=subprocess.PIPE) as sshd:
        try:
            assert any(b"listening" in line for line in sshd.stderr)
            yield sshd, ["ssh", "-tt", *options.split(), "-p", str(port), "127.0.0.1"]
        finally:
            sshd.terminate()


def test_start_step_toggle_resize_and_drop_the_connection(server):
    sshd, login = server
    remote = shlex.join(["env", "LANG=C.UTF-8", *TRACETUI, "--paused"])
    with Terminal([*login, remote]) as terminal:
        terminal.see("paused")
        terminal.send("sss")
        terminal.see("step 3")
        terminal.send("t")
        terminal.see("trace accumulating")
        terminal.resize(120, 40)
        terminal.see("100 runs of 10 episodes")
        session = descendants(sshd.pid)
        assert len(session) >= 2
        terminal.process.kill()
        wait_until(lambda: not any(map(alive, session)))
