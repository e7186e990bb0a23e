package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

func timed(work func()) time.Duration {
	began := time.Now()
	work()
	return time.Since(began)
}

// medians runs the pieces of work in turn, so many times over, and returns the median of each.
func medians(runs int, works ...func() time.Duration) (middles []time.Duration) {
	times := make([][]time.Duration, len(works))
	for range runs {
		for i, work := range works {
			times[i] = append(times[i], work())
		}
	}
	for _, t := range times {
		slices.Sort(t)
		middles = append(middles, t[runs/2])
	}
	return middles
}

// long runs chathub for as long as it takes, and returns its time and its peak memory.
func (m *machine) long(args ...string) (took time.Duration, megabytes int) {
	m.t.Helper()
	began, p, done := time.Now(), m.start(nil, args...), make(chan error)
	go func() { done <- p.Wait() }()
	for {
		select {
		case err := <-done:
			if err != nil {
				m.t.Fatalf("chathub %q: %v: %s", args, err, p.stderr.String())
			}
			return time.Since(began), megabytes
		case <-time.After(20 * time.Millisecond):
			megabytes = max(megabytes, peakMegabytes(p.Cmd))
		}
	}
}

// timing is a command of chathub's, as work for medians.
func (m *machine) timing(args ...string) func() time.Duration {
	return func() time.Duration { return timed(func() { m.run(args...) }) }
}

func (m *machine) timingGit(args ...string) func() time.Duration {
	return func() time.Duration { return timed(func() { m.git(args...) }) }
}

// statusSum adds up a figure over the status files of /proc that match a pattern.
func statusSum(pattern, name string) (sum int) {
	paths, _ := filepath.Glob(pattern)
	for _, path := range paths {
		status, _ := os.ReadFile(path) // a process or a thread may have ended
		for _, match := range regexp.MustCompile(name+`:\s*(\d+)`).FindAllSubmatch(status, -1) {
			n, _ := strconv.Atoi(string(match[1]))
			sum += n
		}
	}
	return sum
}

// peakMegabytes asks /proc, since the figure that wait returns starts from the parent's.
func peakMegabytes(cmd *exec.Cmd) int {
	return statusSum(fmt.Sprint("/proc/", cmd.Process.Pid, "/status"), "VmHWM") * 1024 / 1e6
}

// wakeUps counts the times that a process's threads have been given a core.
func wakeUps(cmd *exec.Cmd) int {
	return statusSum(fmt.Sprint("/proc/", cmd.Process.Pid, "/task/*/status"), "ctxt_switches")
}

func cpu(cmd *exec.Cmd) time.Duration {
	return cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
}

// awaitOutput is see for timing: it looks at the bytes from an offset on, and far more often.
func (term *terminal) awaitOutput(from int, text string) {
	for began := time.Now(); !strings.Contains(term.written()[from:], text); time.Sleep(200 * time.Microsecond) {
		if time.Since(began) > patience {
			term.t.Fatalf("%q was never written", text)
		}
	}
}

// table prints rows of Markdown as they are measured.
type table struct{ *testing.B }

func newTable(b *testing.B) table {
	if _, err := os.Stat("/proc/self/status"); err != nil {
		b.Skip("it reads memory from Linux's /proc")
	}
	fmt.Print("\n| Work | chathub | Beside | | Ratio | Target |\n|---|--:|---|--:|--:|---|\n")
	return table{b}
}

// compare adds a row whose target is a ratio of at most most.
func (table) compare(work, beside string, most float64, pair []time.Duration) {
	ratio := pair[0].Seconds() / pair[1].Seconds()
	fmt.Printf("| %s | %s | %s | %s | %.2g | ≤ %.2g%s |\n", work, round(pair[0]), beside, round(pair[1]), ratio, most, missed(ratio > most))
}

func (table) memory(work string, megabytes, most int) {
	fmt.Printf("| %s | %d MB | | | | < %d MB%s |\n", work, megabytes, most, missed(megabytes >= most))
}

func (table) report(work, figure string) {
	fmt.Printf("| %s | %s | | | | |\n", work, figure)
}

func missed(miss bool) string {
	if miss {
		return ", **missed**"
	}
	return ""
}

func round(d time.Duration) string {
	if d < time.Second {
		return fmt.Sprintf("%.3g ms", d.Seconds()*1000)
	}
	return fmt.Sprintf("%.3g s", d.Seconds())
}
