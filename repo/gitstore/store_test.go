package gitstore

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
)

func TestANewRepositoryIsPrivateAndOnMain(t *testing.T) {
	f := newFixture(t)
	info, err := os.Stat(f.dir)
	must(t, err)
	equal(t, "mode", info.Mode().Perm(), 0o700)
	equal(t, "head", f.head(), Hash{})
	f.save(put("a", "1"))
	equal(t, "branch", f.git("branch", "--show-current"), "main")
	equal(t, "author", f.git("log", "--format=%an %ae"), "tester tester@chathub.invalid")

	f.git("switch", "-qc", "topic/x")
	f.git("pack-refs", "--all")
	head := f.save(Remove("a"))
	equal(t, "the branch that HEAD names", f.git("rev-parse", "topic/x"), head.String())
	f.sound()
}

func TestTheAuthorIsGitsIdentity(t *testing.T) {
	f, home := newFixture(t), t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("GIT_CONFIG_GLOBAL", "")
	t.Setenv("XDG_CONFIG_HOME", "")
	for name, text := range map[string]string{
		".gitconfig": "[include]\npath = name\n[user]\nemail = general@example.com\n" +
			"[includeIf \"gitdir:" + f.dir + "/\"]\npath = ~/here\n[includeIf \"gitdir:/elsewhere/\"]\npath = there\n",
		"name":  "\ufeff[User]\r\n\tname = \"名前 <x>\" ; a comment\r\n",
		"here":  "[user]\nemail = here@example.com\n",
		"there": "[user]\nemail = there@example.com\n",
	} {
		must(t, os.WriteFile(filepath.Join(home, name), []byte(text), 0o600))
	}
	f.save(put("a", "1"))
	equal(t, "author", f.git("log", "--format=%an|%ae"), "名前 x|here@example.com")
}

func TestUnusualStatesSayWhatToRun(t *testing.T) {
	for advice, steps := range map[string][]string{
		"git switch main":             {"switch --detach"},
		"git merge --abort":           {"merge side"},
		"git rebase --abort":          {"rebase side"},
		"git cherry-pick --abort":     {"cherry-pick side"},
		"--no-split-index":            {"update-index --split-index"},
		"git sparse-checkout disable": {"sparse-checkout set x"},
	} {
		f := newFixture(t)
		f.save(put("a", "base"))
		f.git("switch", "-qc", "side")
		f.save(put("a", "side"))
		f.git("switch", "-q", "main")
		f.save(put("a", "main"))
		for _, step := range steps {
			_, _ = f.tryGit(strings.Fields(step)...) // some end in a conflict
		}
		head := f.head()
		failsWith(t, f.trySave(put("b", "new")), advice)
		equal(t, "head", f.head(), head)
		_, err := f.ReadFile(head, "a")
		must(t, err)
	}
	f := fixture{&Store{dir: t.TempDir()}, t}
	f.git("init", "-q", "--object-format=sha256")
	_, err := Open(f.dir, tester)
	failsWith(t, err, "SHA-256")
}

func TestALostIndexIsRebuilt(t *testing.T) {
	f := newFixture(t)
	f.save(put("a/b", "1"), put("a.c", "2"))
	must(t, os.Remove(f.gitPath("index")))
	f.save(put("d", "3"))
	f.sound()
	must(t, os.WriteFile(f.gitPath("index"), []byte("DIRC and then nothing that makes any sense at all"), 0o666))
	failsWith(t, f.trySave(put("e", "4")), "rm .git/index")
}

func TestEditedFindsWhatDiffersFromHead(t *testing.T) {
	f := newFixture(t)
	f.save(put("c/same", "1"), put("c/touched", "1"), put("c/changed", "1"), put("c/staged", "1"), put("c/gone", "1"), put("other", "1"))
	f.edit("c/staged", "2")
	f.git("add", "c/staged")
	f.edit("c/touched", "1")
	f.edit("c/changed", "2")
	f.edit("c/d/new", "1")
	f.edit("other", "2")
	must(t, os.Remove(f.workPath("c/gone")))
	must(t, os.Symlink("same", f.workPath("c/link")))
	edited, err := f.Edited(t.Context(), func(path string) bool { return strings.HasPrefix(path, "c/") })
	must(t, err)
	equal(t, "edited", strings.Join(edited, " "), "c/changed c/d/new c/gone c/staged")
	tracked, err := f.Tracked(func(path string) bool { return strings.Contains(path, "s") })
	must(t, err)
	equal(t, "tracked", strings.Join(tracked, " "), "c/same c/staged")
}

func TestAnEditInTheSameTickAsASaveStaysVisible(t *testing.T) {
	f := newFixture(t)
	f.git("config", "core.trustctime", "false")
	tick := time.Now().Add(-time.Hour)
	f.edit("a", "1")
	must(t, os.Chtimes(f.workPath("a"), tick, tick))
	f.git("add", "a")
	f.git("commit", "-qm", "a")
	f.edit("a", "2")
	must(t, errors.Join(os.Chtimes(f.workPath("a"), tick, tick), os.Chtimes(f.gitPath("index"), tick, tick)))
	f.save(put("b", "makes the index newer"))
	f.sound(" M a")
}

func TestHistoryReadsTheSameHoweverGitPacksIt(t *testing.T) {
	f := newFixture(t)
	text := ""
	var commits []Hash
	for i := range 25 {
		text += fmt.Sprintln("a line that is long enough to be worth a delta", i)
		commits = append(commits, f.save(put("x/y/file", text), put(fmt.Sprint("x/", i%4), text), Remove(fmt.Sprint("x/", (i+1)%4))))
	}
	describe := func() string {
		var all strings.Builder
		var previous Hash
		for _, h := range commits {
			c, err := f.Commit(h)
			must(t, err)
			changes, err := f.Diff(previous, c.Tree)
			must(t, err)
			for _, change := range changes {
				fmt.Fprintf(&all, ":%06o %06o %s %s\t%s\n", uint32(change.Old.Mode), uint32(change.New.Mode), change.Old.Hash, change.New.Hash, change.Path)
			}
			data, err := f.ReadFile(h, "x/y/file")
			must(t, err)
			equal(t, "content", BlobHash(data), changes[len(changes)-1].New.Hash)
			found, err := f.Expand(strings.ToUpper(h.String()[:9]))
			must(t, err)
			equal(t, "expanded", fmt.Sprint(found), fmt.Sprint([]Hash{h}))
			previous = c.Tree
		}
		return strings.TrimSpace(all.String())
	}
	want := strings.NewReplacer(" A\t", "\t", " M\t", "\t", " D\t", "\t").Replace(
		f.git("log", "--reverse", "--raw", "--no-abbrev", "--no-renames", "--format="))
	equal(t, "loose", describe(), want)
	for _, command := range []string{
		"maintenance run --task=loose-objects", "prune-packed", "gc -q --aggressive",
		"-c repack.useDeltaBaseOffset=false repack -qadf --write-midx",
	} {
		f.git(strings.Fields(command)...)
		f.objects.forgetRemoved()
		equal(t, "after git "+command, describe(), want)
	}
	must(t, jobs["bulk"](f))
	must(t, jobs["pack"](f))
	equal(t, "after our own packing", describe(), want)
	f.sound()
	if _, err := f.Commit(plumbing.NewHash(strings.Repeat("1", 40))); !errors.Is(err, ErrNotFound) {
		t.Fatalf("got %v, want ErrNotFound", err)
	}
}

func TestAncestryAgreesWithGit(t *testing.T) {
	f := newFixture(t)
	tree := f.git("rev-parse", f.save(put("a", "1")).String()+"^{tree}")
	commits := []string{f.head().String(), f.git("commit-tree", "-m", "unrelated", tree)}
	// All in the same second or two, so dates say nothing of the order.
	for i, parents := range [][]int{{0}, {0}, {2, 3}, {3, 2}, {4}, {5}, {1}, {7, 8}, {6}} {
		args := []string{"commit-tree", "-m", fmt.Sprint(i), tree}
		for _, parent := range parents {
			args = append(args, "-p", commits[parent])
		}
		commits = append(commits, f.git(args...))
	}
	sorted := func(list string) string {
		return fmt.Sprint(slices.Sorted(slices.Values(strings.Fields(strings.Trim(list, "[]")))))
	}
	for i, a := range commits {
		for _, b := range commits[i:] {
			bases, err := f.MergeBases(plumbing.NewHash(a), plumbing.NewHash(b))
			must(t, err)
			want, _ := f.tryGit("merge-base", "--all", a, b)
			equal(t, "merge bases", sorted(fmt.Sprint(bases)), sorted(want))
			ahead, err := f.Ahead(plumbing.NewHash(b), plumbing.NewHash(a))
			must(t, err)
			equal(t, "ahead", sorted(fmt.Sprint(ahead)), sorted(f.git("rev-list", b, "^"+a)))
		}
	}
}

func TestWatchSeesCommitsByGitAndByAnotherStore(t *testing.T) {
	f := newFixture(t)
	ctx, stop := context.WithCancel(t.Context())
	seen, done := make(chan string, 1000), make(chan error)
	go func() {
		done <- f.Watch(ctx, func() {
			data, _ := f.ReadWork("a")
			seen <- string(data)
		})
	}()
	other := openFixture(t, f.dir)
	for i := 0; len(seen) == 0; i++ { // until the watch has begun
		other.save(put("a", fmt.Sprint(i)))
	}
	await := func(want string) {
		for timeout := time.After(time.Minute); ; {
			select {
			case got := <-seen:
				if got == want {
					return
				}
			case <-timeout:
				t.Fatalf("never saw %q", want)
			}
		}
	}
	other.save(put("a", "saved"))
	await("saved")
	f.git("switch", "-qc", "deep/branch")
	f.edit("a", "by git")
	f.git("commit", "-qam", "by git")
	await("by git")
	stop()
	must(t, <-done)
}
