// Kindgi's own HTTP layer on loopback. Routes, authentication, key limits, cursors, idempotency and the rate limit are
// Kindgi's. Its storage ships only in its Docker image, so that part is kept in memory here.
// It prints its address. A test sets the scene and reads the result under /control.
import { randomBytes, randomUUID } from 'node:crypto';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { createAeadCursorSealer, createApp, createInMemoryRateLimitStore } from '@kindgi/api';
import { createStubAppBindings } from '@kindgi/api/testing';

const tenantId = randomUUID();
const startedAt = new Date().toISOString();
const success = (value) => ({ kind: 'ok', value });
const failure = (code, details) => ({ kind: 'err', error: { code, message: `The store said ${code}.`, ...details } });

const projects = ['Support', 'Billing'].map((name) => ({
  id: randomUUID(),
  tenantId,
  name,
  slug: name.toLowerCase(),
  isDefault: name === 'Support',
  createdAt: startedAt,
  updatedAt: startedAt,
}));
const projectNamed = (name) => projects.find((project) => project.name === name);

const ada = {
  id: randomUUID(),
  tenantId,
  userId: randomUUID(),
  role: 'senior',
  displayName: 'Ada Okafor',
  createdAt: startedAt,
};
const adasKey = { tenantId, userId: ada.userId, tokenId: randomUUID(), tokenRole: 'member', scopes: [] };
const keys = new Map([
  ['whole-tenant', adasKey],
  ['billing-only', { ...adasKey, tokenProjectId: projectNamed('Billing').id }],
]);

// Approvals are kept oldest first. Each has a run of its own, which holds the faults that the test asked for.
const approvals = [];
const runs = new Map();
const answeredDecisions = [];

function addApproval({ order, project = 'Support', tier = 'standard', ...faults }) {
  const createdAt = new Date(Date.parse(startedAt) - 60_000 + approvals.length).toISOString();
  const common = { tenantId, projectId: projectNamed(project).id, createdAt, updatedAt: createdAt };
  const runId = randomUUID();
  runs.set(runId, { ...common, runId, flowId: 'agent.turn', flowVersion: '1.0.0', status: 'suspended', faults });
  approvals.push({
    ...common,
    id: randomUUID(),
    status: 'pending',
    requiredRole: tier,
    title: 'HITL review: shop.refund',
    subjectKind: 'tool-call:pending',
    subjectRef: { agentId: 'shop.clerk', toolId: 'shop.refund', arguments: { order } },
    provenanceRef: { runId },
    waitTokenId: randomUUID(),
  });
  return approvals.at(-1);
}

const approvalWithId = (id) => approvals.find((approval) => approval.id === id);

const hitlBinding = {
  async getApproval(_tenant, approvalId) {
    const approval = approvalWithId(approvalId);
    return approval ? success(approval) : failure('approval-not-found', { approvalId });
  },

  async loadReviewDecision(_tenant, approvalId) {
    return success(approvalWithId(approvalId).decision ?? null);
  },

  async listApprovals({ order = 'desc', after, limit, statuses, scope, assignedTo, decidedBy }) {
    const sorted = order === 'asc' ? approvals : approvals.toReversed();
    const matching = sorted
      .slice(sorted.findIndex((approval) => approval.id === after?.id) + 1)
      .filter((approval) => !statuses || statuses.includes(approval.status))
      .filter((approval) => !scope?.projectId || scope.projectId === approval.projectId)
      .filter((approval) => !assignedTo || assignedTo === approval.assignedTo)
      .filter((approval) => !decidedBy || decidedBy === approval.decision?.reviewerId);
    const page = matching.slice(0, limit);
    return success({
      order,
      approvals: page,
      exactCreatedAt: Object.fromEntries(page.map((approval) => [approval.id, approval.createdAt])),
      nextCursor: matching.length > limit ? page.at(-1).createdAt : undefined,
    });
  },

  async submitReview({ approvalId, reviewerId, decision, rationale }) {
    const approval = approvalWithId(approvalId);
    const { failBeforeRecording } = runs.get(approval.provenanceRef.runId).faults;
    if (failBeforeRecording) {
      return failure(failBeforeRecording, { status: 'cancelled' });
    }
    if (approval.status !== 'pending') {
      return failure('approval-terminal', { approvalId, status: approval.status });
    }
    const decidedAt = new Date().toISOString();
    const record = { decision, rationale, reviewerId, decidedAt, reviewerRoleAtDecision: ada.role };
    approval.status = { approve: 'approved', reject: 'rejected' }[decision];
    approval.decidedAt = decidedAt;
    approval.decision = { ...record, decidedBy: `user:${ada.userId}`, deciderName: ada.displayName };
    return success({ kind: 'terminal', approval, decision: { ...record, id: randomUUID(), approvalId } });
  },
};

async function releaseRun(_tenant, runId) {
  const { failAfterRecording } = runs.get(runId).faults;
  return failAfterRecording ? failure(failAfterRecording) : success();
}

async function resumeRun({ runId }) {
  const { failToResume } = runs.get(runId).faults;
  return failToResume ? failure(failToResume) : { kind: 'ok', runId };
}

// The limit's window is a second in place of a minute. Its clock moves only when a decision has been turned away,
// so that a test meets the limit however slow the machine is.
const rateLimit = { requests: undefined, clock: 0, windowMs: 1000 };
const rateCounter = createInMemoryRateLimitStore(() => rateLimit.clock);

// Ada may do all that a member may. What a limited key misses is decided by Kindgi's layer.
const checkAccess = (_principal, action) => ({ allowed: action !== 'admin', reason: 'a member', evidence: { action } });

const stubs = createStubAppBindings();
const app = createApp({
  ...stubs,
  hitlBinding,
  resolveToken: async (token) => keys.get(token) ?? null,
  cursorSealer: createAeadCursorSealer({ keys: [{ kid: 'test', key: randomBytes(32) }] }),
  authz: {
    authzCheckBinding: {
      check: async (principal, action) => checkAccess(principal, action),
      checkBatch: async (principal, action, resources) => resources.map(() => checkAccess(principal, action)),
      inProject: async (_principal, resource, projectId) => runs.get(resource.id)?.projectId === projectId,
    },
  },
  tenantLimits: {
    cacheMs: 0,
    store: { take: (input) => rateCounter.take({ ...input, windowMs: rateLimit.windowMs }) },
  },
  tenantHierarchyBinding: {
    ...stubs.tenantHierarchyBinding,
    getTenant: async () => ({ limits: { apiRequestsPerMinute: rateLimit.requests } }),
  },
  runHandler: { resumeRun },
  kernelBinding: {
    ...stubs.kernelBinding,
    run: {
      ...stubs.kernelBinding.run,
      getRun: async (_tenant, runId) => runs.get(runId) ?? null,
      readJournal: async () => success([]),
      completeToken: releaseRun,
      cancelToken: releaseRun,
    },
  },
  reviewerBinding: { resolveReviewer: async () => ada.id, resolveReviewerRole: async () => ada.role },
  reviewerRegistry: { list: async () => ({ data: [ada] }), get: async () => ada },
  identityDirectory: { getUser: async () => ada },
  projectMembershipBinding: {},
  projectBinding: {
    list: async () => ({ items: projects }),
    get: async (_tenant, id) => projects.find((project) => project.id === id),
  },
});

const controls = {
  '/control/add': (wanted) => wanted.map(addApproval),
  '/control/get': approvalWithId,
  '/control/limit': (requests) => (rateLimit.requests = requests),
  '/control/decisions': () => answeredDecisions,
};

const server = createServer(async (incoming, outgoing) => {
  const { url, method, headers } = incoming;
  const body = method === 'GET' ? undefined : await buffer(incoming);
  if (url in controls) {
    outgoing.end(JSON.stringify(controls[url](JSON.parse(body))));
    return;
  }
  const answer = await app.fetch(new Request(`http://${headers.host}${url}`, { method, headers, body }));
  if (url.endsWith('/complete')) {
    answeredDecisions.push({ approvalId: url.split('/').at(-2), status: answer.status });
    if (answer.status === 429) {
      rateLimit.clock += rateLimit.windowMs;
    }
  }
  outgoing.writeHead(answer.status, Object.fromEntries(answer.headers));
  outgoing.end(await answer.bytes());
});
server.listen(0, '127.0.0.1', () => console.log(`http://127.0.0.1:${server.address().port}`));
