// Package backendtest gives tests servers to talk to, all on loopback: real Ollama and llama-server with a tiny
// model whose reply is known, and a scripted server for pauses and faults.
package backendtest

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"
	"time"
)

// patience is generous, since tests share the machine with much else.
const patience = 2 * time.Minute

// StartOllama runs Ollama with the given models, or with Tiny, until the test ends. It returns the address for
// OLLAMA_HOST.
func StartOllama(t testing.TB, models ...Model) string {
	t.Helper()
	program, dir, address := find(t, "ollama"), t.TempDir(), freeAddress(t)
	ollama := func(args ...string) *exec.Cmd {
		cmd := exec.Command(program, args...)
		cmd.Dir = dir
		cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + dir, "OLLAMA_HOST=" + address,
			"OLLAMA_MODELS=" + filepath.Join(dir, "models"), "OLLAMA_NO_CLOUD=1"}
		return cmd
	}
	serve(t, ollama("serve"), "http://"+address+"/api/version")
	if len(models) == 0 {
		models = []Model{Tiny()}
	}
	for _, m := range models {
		thinking := ""
		if m.Thinks {
			thinking = "{{ if .Thinking }}<think>{{ .Thinking }}</think>{{ end }}"
		}
		template := "{{ range .Messages }}<|im_start|>{{ .Role }}\n" + thinking + "{{ .Content }}<|im_end|>\n{{ end }}<|im_start|>assistant\n"
		weights := write(t, dir, m.Name+".gguf", m.gguf())
		// One thread: Ollama's default of one for each core crawls on a busy machine.
		recipe := write(t, dir, "Modelfile", fmt.Appendf(nil, "FROM %q\nPARAMETER num_thread 1\nTEMPLATE \"\"\"%s\"\"\"\n", weights, template))
		if out, err := ollama("create", m.Name, "-f", recipe).CombinedOutput(); err != nil {
			t.Fatalf("ollama create: %v\n%s", err, out)
		}
	}
	return "http://" + address
}

// StartLlama runs llama-server with the given model, or with Tiny, until the test ends. It returns the address
// for an openai backend, which ends in /v1.
func StartLlama(t testing.TB, model ...Model) string {
	t.Helper()
	program, dir, address := find(t, "llama-server"), t.TempDir(), freeAddress(t)
	m := append(model, Tiny())[0]
	host, port, _ := net.SplitHostPort(address)
	cmd := exec.Command(program, "-m", write(t, dir, m.Name+".gguf", m.gguf()), "--alias", m.Name,
		"--host", host, "--port", port, "--offline", "--no-ui", "-c", strconv.Itoa(m.Context), "-np", "1", "-t", "1")
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + dir}
	serve(t, cmd, "http://"+address+"/health")
	return "http://" + address + "/v1"
}

func find(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if inCI, _ := strconv.ParseBool(os.Getenv("CI")); err != nil && inCI {
		t.Fatalf("%s is not on PATH, and CI may not skip this test", name)
	}
	if err != nil {
		t.Skipf("skipped: %s is not on PATH", name)
	}
	return path
}

func write(t testing.TB, dir, name string, data []byte) string {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// serve starts a server in a process group of its own, so that the runners it starts end with it.
func serve(t testing.TB, cmd *exec.Cmd, health string) {
	t.Helper()
	log, err := os.Create(filepath.Join(t.TempDir(), "log"))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = log.Close() }()
	cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = log, log, &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	ended := make(chan struct{})
	go func() {
		_ = cmd.Wait() // it ends by a signal
		close(ended)
	}()
	t.Cleanup(func() {
		// Ollama stops its runners when it is asked to end, and they may be in groups of their own.
		_ = cmd.Process.Signal(syscall.SIGTERM)
		select {
		case <-ended:
		case <-time.After(10 * time.Second):
		}
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
		<-ended
		if text, _ := os.ReadFile(log.Name()); t.Failed() {
			t.Logf("the end of the log of %s:\n%s", cmd.Path, text[max(0, len(text)-3000):])
		}
	})
	deadline := time.After(patience)
	for !healthy(health) {
		select {
		case <-ended:
			t.Fatalf("%s ended as it started", cmd.Path)
		case <-deadline:
			t.Fatalf("%s did not come up", cmd.Path)
		case <-time.After(50 * time.Millisecond):
		}
	}
}

func healthy(url string) bool {
	resp, err := (&http.Client{Timeout: patience}).Get(url)
	if err != nil {
		return false
	}
	_ = resp.Body.Close()
	return resp.StatusCode == http.StatusOK
}
