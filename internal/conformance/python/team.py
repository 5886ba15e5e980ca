"""A `signoff serve` on a fresh store, for one test."""

import contextlib
import os
import subprocess
import tempfile
import time
from pathlib import Path

from kindgi.client import Kindgi

BIN = Path(os.environ["CONFORMANCE_BIN"])
SIGNOFF = str(BIN / "signoff")
PATIENCE = 30


class Team(contextlib.ExitStack):
    def __init__(self, with_demo_data=False):
        super().__init__()
        self.home = Path(self.enter_context(tempfile.TemporaryDirectory()))
        self.env = {"HOME": str(self.home), "XDG_DATA_HOME": str(self.home)}
        if with_demo_data:
            subprocess.run([BIN / "seed", self.home / "signoff/signoff.db"], check=True)
        server = self.enter_context(
            subprocess.Popen([SIGNOFF, "serve", "--listen", "0"], env=self.env, stderr=subprocess.PIPE, text=True)
        )
        self.callback(server.terminate)
        self.url = server.stderr.readline().removeprefix("Listening on ").strip()
        self.mei = self.client("--reviewer", "Mei Tanaka", "--role", "admin", "--tenant-admin")

    def token(self, *flags):
        made = subprocess.run(
            [SIGNOFF, "token", "create", *flags], env=self.env, check=True, capture_output=True, text=True
        )
        return made.stdout.strip()

    def client(self, *token_flags):
        return self.enter_context(Kindgi(self.url, token=self.token(*token_flags)))

    def wait_for(self, status):
        """The oldest approval with this status, once there is one."""
        deadline = time.monotonic() + PATIENCE
        while time.monotonic() < deadline:
            if found := self.mei.approvals.list(status=status, order="asc").data:
                return found[0]
            time.sleep(0.02)
        raise TimeoutError(f"no approval became {status}")
