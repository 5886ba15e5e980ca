// Package approvaltest makes approvals for tests.
package approvaltest

import (
	"fmt"
	"time"

	"signoff/client"
	"signoff/internal/approval"
)

// Ada is a senior reviewer.
var Ada = approval.Viewer{Known: true, UserID: "ada", Actor: "user:ada", ReviewerID: "r-ada", Role: client.Senior}

// Call is a tool call that waits. n gives it its id and its age.
func Call(n int, tool, arguments string) *approval.Entry {
	return approval.NewEntry(&client.Approval{
		ID: fmt.Sprint("id", n), Status: client.Pending, RequiredRole: client.Standard,
		CreatedAt: time.Unix(int64(n), 0), SubjectKind: client.KindToolCall,
		SubjectRef: fmt.Appendf(nil, `{"agentId":"bot","toolId":%q,"arguments":%s}`, tool, arguments),
	})
}
