package e2e

import (
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"chathub/chat/backend/backendtest"
)

func TestOpenAIsOwnPackageChatsThroughServeWithRealOllama(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	node := func(args ...string) *exec.Cmd {
		cmd := exec.CommandContext(t.Context(), "node", args...)
		cmd.Env = append(slices.Clip(m.env), "NODE_PATH="+os.Getenv("NODE_PATH"))
		return cmd
	}
	if node("--eval", `require.resolve("openai")`).Run() != nil {
		if inCI, _ := strconv.ParseBool(os.Getenv("CI")); inCI {
			t.Fatal("node cannot find the openai package on NODE_PATH, and CI may not skip this test")
		}
		t.Skip("skipped: it needs node, and npm's openai package on NODE_PATH")
	}
	m.setenv("OLLAMA_HOST", backendtest.StartOllama(t))
	e := m.serve()
	model := "ollama/" + backendtest.Tiny().Name + ":latest"
	out, err := node("testdata/openai_client.cjs", e.url, model).CombinedOutput()
	var seen struct {
		Models       []string `json:"models"`
		Replies      []string `json:"replies"`
		PromptTokens []int    `json:"promptTokens"`
		NotFound     string   `json:"notFound"`
	}
	if err != nil || json.Unmarshal(out, &seen) != nil {
		t.Fatalf("%v\n%s\n%s", err, out, e.log())
	}
	reply, tokens := backendtest.Reply, seen.PromptTokens
	if !slices.Contains(seen.Models, model) || !slices.Equal(seen.Replies, []string{reply, reply, reply}) ||
		tokens[0] == 0 || tokens[1] <= tokens[0] || tokens[2] <= tokens[1] || seen.NotFound != "model_not_found" {
		t.Errorf("the package saw %+v", seen)
	}
	_, id, _ := strings.Cut(e.stop(), "chat=")
	m.holds(id[:16], "Whole > "+reply+" > Chunks > "+reply+" > Gathered > "+reply, "")
	m.checkClean()
}
