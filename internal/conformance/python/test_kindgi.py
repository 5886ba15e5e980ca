"""Kindgi's own client on `signoff serve`. It parses every answer with its own models."""

import unittest

from kindgi import exports
from kindgi.client import AuthError, ConflictError, InvalidRequestError, Kindgi, NotFoundError, paginate

from team import Team

OPEN = ["pending", "assigned", "in_review"]


class KindgiClient(unittest.TestCase):
    def setUp(self):
        self.team = self.enterContext(Team(with_demo_data=True))
        self.mei = self.team.mei

    def waiting(self, kind="tool-call:pending"):
        return [a for a in paginate(self.mei.approvals.list, status=OPEN, order="asc") if a.subject_kind == kind]

    def test_lists_pages_and_gets(self):
        whole = self.mei.approvals.list(limit=100, order="asc")
        self.assertGreater(len(whole.data), 20)
        self.assertEqual(list(paginate(self.mei.approvals.list, limit=4, order="asc")), whole.data)
        self.assertEqual(list(paginate(self.mei.approvals.list, limit=7)), whole.data[::-1])
        self.assertEqual([self.mei.approvals.get(a.id) for a in whole.data], whole.data)

    def test_filters(self):
        ada, first = self.team.client("--reviewer", "Ada Okafor"), self.waiting()[0]
        self.assertEqual([a.status for a in ada.approvals.list(assigned_to="me").data], ["assigned"])
        self.assertEqual({a.decision.decider_name for a in ada.approvals.list(decided_by="me").data}, {"Ada Okafor"})
        self.assertEqual({a.required_role for a in ada.approvals.list(required_role="senior").data}, {"senior"})
        in_project = ada.approvals.list(scope_kind="project", scope_id=first.project_id).data
        self.assertEqual({a.project_id for a in in_project}, {first.project_id})
        self.assertEqual(ada.approvals.list(run_id=first.provenance_ref.run_id, include_descendants=True).data, [first])
        self.assertEqual(ada.approvals.list(wait_token_id=[first.wait_token_id]).data, [first])
        self.assertEqual(
            ada.approvals.list(created_after=first.created_at.isoformat(), order="asc").data[0], self.waiting()[1]
        )

    def test_decides(self):
        outcomes = {"approve": "approved", "reject": "rejected", "escalate": "escalated", "withdraw": "withdrawn"}
        for (decision, status), approval in zip(outcomes.items(), self.waiting()):
            done = self.mei.approvals.complete(approval.id, decision=decision, rationale="Why", idempotency_key="k")
            self.assertEqual((done.approval.status, done.decision.rationale), (status, "Why"))
            self.assertEqual(done.next_approval is not None, decision == "escalate")
            self.assertEqual(
                self.mei.approvals.complete(approval.id, decision=decision, rationale="Why", idempotency_key="k"), done
            )
            with self.assertRaises(ConflictError) as refusal:
                self.mei.approvals.complete(approval.id, decision="approve")
            self.assertEqual(refusal.exception.server_code, "approval-terminal")

    def test_refusals_have_their_types(self):
        with self.assertRaises(NotFoundError):
            self.team.client("--reviewer", "Ben Carter").approvals.get(self.waiting("agent-promotion")[0].id)
        with self.assertRaises(InvalidRequestError):
            self.mei.approvals.list(cursor="nonsense")
        with self.assertRaises(AuthError):
            self.team.client("--agent", "bot").approvals.list()
        with self.assertRaises(AuthError), Kindgi(self.team.url, token="unknown") as stranger:
            stranger.identity.whoami()

    def test_identity_and_roster(self):
        me, permissions = self.mei.identity.whoami(), self.mei.identity.me.permissions()
        self.assertEqual(self.mei.identity.users.get(me.user_id).display_name, "Mei Tanaka")
        self.assertEqual(str(self.mei.approvals.reviewers.get(permissions.reviewer.id).user_id), me.user_id)
        self.assertIn(self.mei.projects.get_default(), list(paginate(self.mei.projects.list, limit=1)))

        [priya] = self.mei.identity.users.list(query="pri").data
        added = self.mei.approvals.reviewers.register(user_id=priya.user_id, role="senior", display_name="Priya")
        self.assertTrue(self.mei.approvals.reviewers.unregister(added.id).unregistered)
        roster = list(paginate(self.mei.approvals.reviewers.list, limit=2))
        self.assertEqual([r.id for r in roster if r.deactivated_at], [added.id])

    def test_context(self):
        for approval in paginate(self.mei.approvals.list):
            subject = approval.subject_ref
            if origin := approval.provenance_ref:
                self.assertEqual(self.mei.runs.get(origin.run_id).project_id, approval.project_id)
                self.assertEqual(self.mei.runs.journal(origin.run_id).data[0].kind, "run.started")
            if conversation := subject.get("conversationId"):
                turns = self.mei.conversations.get(conversation).turn_count
                self.assertGreaterEqual(len(self.mei.conversations.messages(conversation).data), 2 * turns)
            if tool := subject.get("toolId"):
                self.assertEqual(self.mei.tools.get_version(tool, subject["toolVersion"]), self.mei.tools.get(tool))
        [promotion] = self.waiting("agent-promotion")
        self.assertEqual(
            self.mei.agents.promotions.list(promotion.subject_ref["agentId"]).data[0].approval_id, str(promotion.id)
        )

    def test_verifies_an_audit_bundle(self):
        approval = self.mei.approvals.list(status="rejected").data[0]
        envelope = self.mei.approvals.audit_bundle(approval.id, include_messages=True).model_dump(
            mode="json", by_alias=True
        )
        keys = [key.public_key_pem for key in self.mei.export_signing_keys.list().data]
        checked = exports.verify_signed_export(envelope, trusted_keys=keys)
        self.assertEqual(checked.issues, ())
        self.assertEqual(checked.body["approval"]["decision"]["rationale"], approval.decision.rationale)
        self.assertEqual(list(checked.body["approval"]), sorted(checked.body["approval"]))
