//go:build conformance

package conformance

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signoff/client"
)

// recipe is a file that the manual hands to its readers.
func recipe(t *testing.T, name string) string {
	path, err := filepath.Abs(filepath.Join("../../docs/recipes", name))
	require.NoError(t, err)
	return path
}

// forEachVerdict runs a check once for an approval and once for a rejection.
func forEachVerdict(t *testing.T, check func(*testing.T, *machine, client.Verdict)) {
	t.Parallel()
	for _, verdict := range []client.Verdict{client.Approve, client.Reject} {
		t.Run(string(verdict), func(t *testing.T) { check(t, newMachine(t), verdict) })
	}
}

func TestLangGraphRecipe(t *testing.T) {
	printed := map[client.Verdict]string{
		client.Approve: "Refunded 50000 cents\n",
		client.Reject:  "Not refunded: I saw the photo\n",
	}
	forEachVerdict(t, func(t *testing.T, m *machine, verdict client.Verdict) {
		graph := m.start(m.python(recipe(t, "langgraph_interrupts.py")))
		m.decide(m.request(), verdict, "I saw the photo")
		assert.Equal(t, printed[verdict], graph.output())
	})
}

func TestOpenAIAgentsRecipe(t *testing.T) {
	forEachVerdict(t, func(t *testing.T, m *machine, verdict client.Verdict) {
		model := newModel(t, toolCall{"refund", object{"cents": 50000}})
		m.setenv("OPENAI_BASE_URL="+model.url+"/v1", "OPENAI_API_KEY="+madeUpKey, "OPENAI_AGENTS_DISABLE_TRACING=1")
		agent := m.start(m.python(recipe(t, "openai_agents.py")))
		m.decide(m.request(), verdict, "I saw the photo")
		if verdict == client.Approve {
			assert.Equal(t, "Refunded 50000 cents\n"+lastWords+"\n", agent.output())
		} else {
			assert.Equal(t, lastWords+"\n", agent.output())
			assert.Contains(t, model.read(), "I saw the photo")
		}
	})
}

func TestDeployGateRecipeCollectsItsAnswerOnARerun(t *testing.T) {
	forEachVerdict(t, func(t *testing.T, m *machine, verdict client.Verdict) {
		job := func() *process { return m.start(m.command(recipe(t, "deploy-gate.sh"), "412", "touch", "deployed")) }
		first := job()
		request := m.request()
		first.kill()
		m.decide(request, verdict, "")
		if verdict == client.Approve {
			assert.Zero(t, job().wait())
			assert.FileExists(t, m.path("deployed"))
		} else {
			assert.Equal(t, 4, job().wait())
			assert.NoFileExists(t, m.path("deployed"))
		}
	})
}
