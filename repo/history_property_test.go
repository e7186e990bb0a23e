package repo

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"chathub/repo/repotest"
)

var seeds = flag.Int("seeds", 2, "how many random histories to try")

// tangler uses git at random on a few chats. Each title is its chat's id and a serial number.
type tangler struct {
	*desk
	rng    *rand.Rand
	serial int
}

func (g *tangler) step() {
	g.serial++
	id := string(rune('a' + g.rng.IntN(4)))
	old, _ := filepath.Glob(g.Dir() + "/chats/*/" + id + ".json")
	commits := strings.Fields(g.run("rev-list", "--all"))
	some := commits[g.rng.IntN(len(commits))]
	switch dice := g.rng.IntN(12); {
	case dice < 5 && len(old) > 0:
		g.ok(os.WriteFile(old[0], []byte(handMade(id, fmt.Sprint(id, g.serial), 1+g.rng.IntN(28))), 0o666))
	case dice < 7:
		g.remove(old)
		g.put(fmt.Sprintf("chats/%d/%s.json", g.rng.IntN(2), id), handMade(id, fmt.Sprint(id, g.serial), 1+g.rng.IntN(28)))
	case dice < 8:
		g.remove(old)
	case dice < 9:
		g.run("branch", fmt.Sprint("left-", g.serial))
		g.run("reset", "-q", "--hard", some)
		return
	default:
		if repotest.Command(g.Dir(), "merge", "--no-ff", "--no-commit", "-Xno-renames", "-Xtheirs", some).Run() != nil {
			g.run("reset", "-q", "--hard")
		}
	}
	// Clocks are sometimes behind.
	g.commitAt(fmt.Sprint(1_800_000_000+100*(g.serial-g.rng.IntN(4)), " +0000"), fmt.Sprint("step ", g.serial))
}

func (g *tangler) remove(paths []string) {
	for _, path := range paths {
		g.ok(os.Remove(path))
	}
}

// byGit returns the title in each chat's file at a commit, by path.
func (g *tangler) byGit(commit string) map[string]string {
	titles := map[string]string{}
	out, _ := repotest.Command(g.Dir(), "grep", "-o", `"[a-d][0-9][0-9]*"`, commit).Output() // no match is a failure to git
	for line := range strings.Lines(string(out)) {
		parts := strings.Split(strings.TrimSpace(line), ":")
		titles[parts[1]] = strings.Trim(parts[2], `"`)
	}
	return titles
}

func (g *tangler) byCatalog(q ListQuery) map[string]string {
	titles := map[string]string{}
	for _, s := range g.list(q) {
		titles[s.Path] = s.Title
	}
	return titles
}

func (g *tangler) checkNow() {
	g.t.Helper()
	g.equal("the list", g.byCatalog(ListQuery{}), g.byGit("HEAD"))
	var hashes []string
	for _, c := range g.log(LogQuery{}) {
		g.equal("a parent before its child", slices.Contains(hashes, c.Parent), false)
		hashes = append(hashes, c.Hash)
	}
	g.equal("the commits", slices.Sorted(slices.Values(hashes)), slices.Sorted(slices.Values(strings.Fields(g.run("rev-list", "HEAD")))))
}

func (g *tangler) checkPast() {
	g.t.Helper()
	for commit := range strings.FieldsSeq(g.run("rev-list", "--all")) {
		want := g.byGit(commit)
		g.equal("the list at "+commit, g.byCatalog(ListQuery{At: commit}), want)
		titles := slices.Collect(maps.Values(want))
		for _, title := range titles {
			g.equal("chat "+title+" at "+commit, slices.Contains(titles, g.loadAt(title[:1], commit).Title), true)
		}
	}
	gone := map[string]bool{}
	for commit := range strings.FieldsSeq(g.run("rev-list", "HEAD")) {
		for _, title := range g.byGit(commit) {
			gone[title[:1]] = true
		}
	}
	for _, title := range g.byGit("HEAD") {
		delete(gone, title[:1])
	}
	listed := map[string]bool{}
	for _, s := range g.list(ListQuery{Deleted: true}) {
		listed[s.ID] = true
	}
	g.equal("the deleted chats", listed, gone)
	for i := 0; i < g.serial; i += 5 {
		then := time.Unix(int64(1_800_000_000+100*i), 0).UTC().Format(time.RFC3339)
		c, err := g.Resolve(g.t.Context(), then)
		g.ok(err)
		g.equal("the commit by "+then, c.Hash, g.run("rev-list", "-1", "--first-parent", "--before="+then, "HEAD"))
	}
}

func TestTheCatalogAgreesWithGitOnAnyTangleOfMergesAndResets(t *testing.T) {
	for seed := range uint64(*seeds) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			g := &tangler{desk: newDesk(t), rng: rand.New(rand.NewPCG(seed, 3))}
			g.commitAt("1799999000 +0000", "start")
			for range 25 {
				if g.step(); g.rng.IntN(3) == 0 {
					g.checkNow()
				}
			}
			g.checkPast()
			followed := g.log(LogQuery{})
			g.desk = g.restart(true)
			g.equal("the log, built afresh", g.log(LogQuery{}), followed)
		})
	}
}
