"""The official MCP Python SDK on both sides of `signoff mcp`, in the newest protocol and in the one before."""

import asyncio
import contextlib
import sys
import unittest
from pathlib import Path

from mcp import Client, StdioServerParameters

from team import PATIENCE, SIGNOFF, Team


class NewestProtocol(unittest.IsolatedAsyncioTestCase):
    mode, protocol = "auto", "2026-07-28"

    def setUp(self):
        self.team = self.enterContext(Team())
        self.charges = self.team.home / "charges"
        self.charges.touch()

    @contextlib.asynccontextmanager
    async def connect(self, gated):
        server = [
            "--always-ask",
            "stripe_*",
            "--",
            sys.executable,
            str(Path(__file__).with_name("payments.py")),
            str(self.charges),
        ]
        env = {"SIGNOFF_URL": self.team.url, "SIGNOFF_TOKEN": self.team.token("--agent", "biller")}
        signoff = StdioServerParameters(command=SIGNOFF, args=["mcp", *(server if gated else [])], env=env)
        async with Client(signoff, mode=self.mode, read_timeout_seconds=PATIENCE) as client:
            self.assertEqual(client.protocol_version, self.protocol)
            yield client

    async def held(self, client, tool, arguments):
        """Starts a call, and returns it with its approval once progress has come."""
        progressed = asyncio.Event()

        async def on_progress(*_):
            progressed.set()

        call = asyncio.create_task(client.call_tool(tool, arguments, progress_callback=on_progress))
        await asyncio.wait_for(progressed.wait(), PATIENCE)
        return call, await asyncio.to_thread(self.team.wait_for, "pending")

    async def test_asks(self):
        for gated in (False, True):
            async with self.connect(gated) as client:
                self.assertIn("escalate_to_human", [tool.name for tool in (await client.list_tools()).tools])
                for decision, status in (("approve", "approved"), ("reject", "rejected"), ("withdraw", "withdrawn")):
                    call, approval = await self.held(
                        client, "escalate_to_human", {"question": "Send it?", "context": {"to": 142}}
                    )
                    self.assertEqual(
                        approval.subject_ref, {"agentId": "biller", "question": "Send it?", "context": {"to": 142}}
                    )
                    self.team.mei.approvals.complete(approval.id, decision=decision, rationale="My answer")
                    result = await call
                    self.assertEqual(
                        (result.structured_content["status"], result.structured_content["answer"]),
                        (status, "My answer"),
                    )
                    self.assertEqual(result.is_error, decision == "withdraw")

    async def test_is_gated(self):
        async with self.connect(gated=True) as client:
            self.assertRegex(client.instructions, r"(?s)Amounts are in cents.*stripe_\*")
            call, approval = await self.held(client, "stripe_charge", {"cents": 100})
            tool = self.team.mei.tools.get_version(approval.subject_ref["toolId"], approval.subject_ref["toolVersion"])
            self.assertEqual((tool.description, tool.mutating), ("Charges the card on file.", True))
            self.assertEqual((await client.call_tool("add", {"a": 2, "b": 3})).structured_content, {"result": 5})
            self.assertEqual((await client.read_resource("prices://lamp")).contents[0].text, "4200")
            self.assertEqual(self.charges.read_text(), "")
            self.team.mei.approvals.complete(approval.id, decision="approve")
            self.assertEqual((await call).structured_content, {"result": 100})

            call, approval = await self.held(client, "stripe_charge", {"cents": 200})
            self.team.mei.approvals.complete(approval.id, decision="reject", rationale="Too much")
            self.assertIn("Too much", (await call).content[0].text)

            call, approval = await self.held(client, "stripe_charge", {"cents": 300})
            call.cancel()
            self.assertEqual((await asyncio.to_thread(self.team.wait_for, "withdrawn")).id, approval.id)
        self.assertEqual(self.charges.read_text(), "100\n")


class HandshakeProtocol(NewestProtocol):
    mode, protocol = "legacy", "2025-11-25"
