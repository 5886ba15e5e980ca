//go:build conformance

package conformance

import (
	"fmt"
	"os"
	"strings"

	"github.com/stretchr/testify/require"
)

// This file is a day-to-day task, and the calls with which each host's model would do it.

const (
	errand   = "Find out how prices are rounded."
	question = "Can two codes be combined?"
)

// step is one thing that the model does. It has a call for each host, and none where a host has no such tool.
type step map[string][]toolCall

var shopFiles = map[string]string{
	"package.json":      "{\n  \"version\": \"1.0.0\"\n}\n",
	"README.md":         "# Shop\nCarts and prices.\n",
	"src/cart.js":       "// imports\nexport const total = sum;\n",
	"src/price.js":      "export const round = Math.round;\n",
	"src/checkout.js":   "export const pay = total;\n",
	"test/cart.test.js": "// cart cases\n",
	"scripts/quote.js":  "console.log('quoted');\n",
}

// discountTask adds discount codes to the shop in a folder.
func discountTask(folder string) (main, subagent []step) {
	read := func(name string) step {
		path := object{"file_path": folder + "/" + name}
		return step{"claude": {{"Read", path}}, "gemini": {{"read_file", path}}, "codex": {codex.shellCall("cat " + name)}}
	}
	patch := func(text string) []toolCall {
		return []toolCall{{"apply_patch", object{"patch": "*** Begin Patch\n" + text + "\n*** End Patch"}}}
	}
	write := func(name, line string) step {
		file := object{"file_path": folder + "/" + name, "content": line + "\n"}
		adding := patch("*** Add File: " + name + "\n+" + line)
		return step{"claude": {{"Write", file}}, "gemini": {{"write_file", file}}, "codex": adding}
	}
	edit := func(name, old, line string) step {
		path := folder + "/" + name
		return step{
			"claude": {{"Edit", object{"file_path": path, "old_string": old, "new_string": line}}},
			"gemini": {{"replace", object{"file_path": path, "old_string": old, "new_string": line, "instruction": "Edit"}}},
			"codex":  patch(fmt.Sprintf("*** Update File: %s\n@@\n-%s\n+%s", name, old, line)),
		}
	}
	main = []step{
		toDo("in_progress"),
		run("git status --short"),
		run("git log --oneline -5"),
		run("ls src test"),
		read("package.json"),
		read("README.md"),
		read("src/cart.js"),
		read("src/price.js"),
		read("test/cart.test.js"),
		search("total"),
		search("round"),
		delegate(),
		run("npm test"),
		ask(),
		runOutside("git checkout -b discounts", "git checkout"),
		write("src/discount.js", "export const rate = 10;"),
		edit("src/cart.js", "// imports", "import { rate } from './discount.js';"),
		edit("src/cart.js", "export const total = sum;", "export const total = sum * (1 - rate);"),
		write("test/discount.test.js", "// discount cases"),
		run("npm test 2>&1 | tail -20"),
		read("src/discount.js"),
		edit("src/discount.js", "export const rate = 10;", "export const rate = 0.1;"),
		run("node --test test/discount.test.js"),
		runOutside("npm install decimal.js", "npm install"),
		edit("src/price.js", "export const round = Math.round;", "export const round = Decimal.round;"),
		run("npm test"),
		run("npm run lint"),
		run("npx prettier --write src test"),
		run("git diff --stat"),
		runOutside(`git add -A && git commit -m "Add discount codes"`, "git commit"),
		toDo("pending"),
		search("pay"),
		read("src/checkout.js"),
		edit("src/checkout.js", "export const pay = total;", "export const pay = round(total);"),
		edit("test/cart.test.js", "// cart cases", "// cart and checkout cases"),
		run("node scripts/quote.js SPRING10"),
		run("npm test"),
		edit("README.md", "Carts and prices.", "Carts, prices and discounts."),
		edit("package.json", `  "version": "1.0.0"`, `  "version": "1.1.0"`),
		run("npm run build"),
		run("node scripts/quote.js WINTER20"),
		run("git diff | head -40"),
		runOutside(`git add -A && git commit -m "Use discounts at the checkout"`, "git commit"),
		runOutside("git push -u origin discounts", "git push"),
		run("git status"),
		toDo("completed"),
	}
	subagent = []step{
		search("Math"),
		read("src/price.js"),
		read("src/checkout.js"),
		run("git log -3 -- src/price.js"),
		{"gemini": {{"complete_task", object{"result": object{"response": "To whole cents."}}}}},
	}
	return main, subagent
}

func run(line string) step {
	return step{"claude": {claude.shellCall(line)}, "codex": {codex.shellCall(line)}, "gemini": {gemini.shellCall(line)}}
}

// runOutside needs the network or writes to .git. Codex's model asks to leave its sandbox, and suggests a rule.
func runOutside(line, prefix string) step {
	s := run(line)
	s["codex"] = []toolCall{codex.promptedCall(line)}
	s["codex"][0].Arguments["prefix_rule"] = strings.Fields(prefix)
	return s
}

// search uses the shell in Claude Code and Codex, which have no tool for it.
func search(word string) step {
	s := run("grep -rn " + word + " src test")
	s["gemini"] = []toolCall{{"grep_search", object{"pattern": word}}}
	return s
}

// toDo is only Gemini CLI's. The others offer their models no such list.
func toDo(status string) step {
	return step{"gemini": {{"write_todos", object{"todos": []object{{"description": "Add codes", "status": status}}}}}}
}

func delegate() step {
	return step{
		"claude": {{"Agent", object{"description": "Rounding", "prompt": errand, "subagent_type": "general-purpose"}}},
		"gemini": {{"invoke_agent", object{"agent_name": "generalist", "prompt": errand}}},
		"codex": {
			{"collaboration.spawn_agent", object{"task_name": "rounding", "message": errand, "fork_turns": "none"}},
			{"collaboration.wait_agent", object{"timeout_ms": 60000}},
		},
	}
}

func ask() step {
	options := []object{{"label": "Never", "description": "One code"}, {"label": "Always", "description": "Any codes"}}
	choice := func(key string, value any) object {
		return object{"questions": []object{{"question": question, "header": "Codes", "options": options, key: value}}}
	}
	return step{
		"claude": {{"AskUserQuestion", choice("multiSelect", false)}},
		"gemini": {{"ask_user", choice("type", "choice")}},
		"codex": {{"functions.request_user_input_async", object{
			"questions": []object{{"title": question, "options": []string{"Never", "Always"}}},
		}}},
	}
}

func callsOf(h host, steps []step) (calls []toolCall) {
	for _, s := range steps {
		calls = append(calls, s[h.name]...)
	}
	return calls
}

// makeShop makes the repository, its remote, and stand-ins for npm and npx that note how they were run.
func (m *machine) makeShop() {
	for name, text := range shopFiles {
		m.write(project+"/"+name, text)
	}
	m.write(project+"/.gitignore", "ran.log\n.claude/\nnode_modules/\n")
	// The shop has its formatter installed, so npx downloads nothing.
	m.write(project+"/node_modules/.bin/prettier", "")
	m.write(".gitconfig", "[user]\nname = Ada\nemail = ada@example.com\n[core]\npager = cat\n")
	for _, program := range []string{"npm", "npx"} {
		m.write("bin/"+program, "#!/bin/sh\necho "+program+` "$@" >>ran.log`+"\necho ok\n")
		require.NoError(m.t, os.Chmod(m.path("bin/"+program), 0o700))
	}
	path := m.path("bin") + ":" + strings.TrimPrefix(m.env[1], "PATH=")
	m.env[1] = "PATH=" + path
	// Codex runs a login shell, which sets the path anew.
	m.write(".bash_profile", "export PATH="+path+"\n")
	const script = "git init -qb main && git add -A && git commit -qm Start && " +
		"git init -q --bare ../origin.git && git remote add origin ../origin.git"
	m.start(m.inProject("sh", "-c", script)).output()
}
