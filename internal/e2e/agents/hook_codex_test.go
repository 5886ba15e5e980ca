package agents_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestInstallMakesCodexsModelWaitAndUninstallTakesThatBack(t *testing.T) {
	const (
		table = "[features.code_mode]\n"
		line  = "default_exec_yield_time_ms = 2073600000 # signoff: the model waits for your answer\n"
		hooks = "[features]\nhooks = true\n"
	)
	m := newMachine(t)
	after := func(command, config string) string {
		path := m.writeFile(".codex/config.toml", config)
		assert.NotContains(t, m.run("hook", command, "codex", "--yes"), "hunter2")
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		return string(text)
	}
	for before, installed := range map[string]string{
		"token = 'hunter2'\n":                      "token = 'hunter2'\n\n" + table + line,
		hooks:                                      hooks + "\n" + table + line,
		table + "enabled = true\n":                 table + line + "enabled = true\n",
		table + "default_exec_yield_time_ms = 5\n": table + "default_exec_yield_time_ms = 5\n",
		"features = { apps = false }\n":            "features = { apps = false }\n",
		"features.code_mode = true\n":              "features.code_mode = true\n",
	} {
		assert.Equal(t, installed, after("install", before))
		assert.Equal(t, installed, after("install", installed))
		assert.Equal(t, before, after("uninstall", installed))
	}
	const addedSince = "\n# Trusted\n[projects.shop]\n"
	assert.Equal(t, hooks+addedSince, after("uninstall", hooks+"\n"+table+line+addedSince))
	assert.Equal(t, "a = 1\r\n", after("uninstall", after("install", "a = 1\r\n")))
}
