package gitstore

import (
	"errors"
	"fmt"
	"math/rand"
	"os"
	"strings"
	"testing"
)

func TestRandomCommitsAreWhatGitSees(t *testing.T) {
	f, random := newFixture(t), rand.New(rand.NewSource(1))
	// Git sorts a folder as if its name ended in a slash, which these names straddle.
	paths := []string{"a.b", "a/b", "a/c/d", "a-", "a0", "a/c.e", "日本/語.json", "z/y/x/w", "with space"}
	want := map[string]string{}
	for round := range 30 {
		must(t, f.Write(func(tx *Tx) error {
			for range 1 + random.Intn(1+round%3*15) {
				path := paths[random.Intn(len(paths))]
				want[path] += fmt.Sprintln("line", random.Int())
				file := put(path, want[path])
				if random.Intn(4) == 0 {
					want[path], file = "", Remove(path)
				}
				_, err := tx.Commit("change "+path, file)
				must(t, err)
				data, _ := tx.ReadFile(path)
				equal(t, "inside the transaction", string(data), want[path])
			}
			return nil
		}))
		equal(t, "tree", f.git("write-tree"), f.git("rev-parse", "HEAD^{tree}"))
		for path, text := range want {
			data, _ := f.ReadFile(f.head(), path)
			equal(t, "committed "+path, string(data), text)
			equal(t, path, f.onDisk(path), text)
		}
	}
	f.sound()
	must(t, f.repack(t.Context(), repacking{loose: true}))
	packs, _ := f.objects.packNames()
	must(t, f.repack(t.Context(), repacking{packs: packs}))
	f.sound()
}

func TestOthersFilesAreLeftAlone(t *testing.T) {
	for _, version := range []string{"2", "4"} {
		f := newFixture(t)
		f.save(put("ours/1", "one"), put("theirs/changed", "old"))
		f.edit("theirs/staged", "staged")
		f.edit("theirs/planned", "planned")
		f.edit("theirs/untracked", "untracked")
		f.git("add", "theirs/staged")
		f.git("add", "--intent-to-add", "theirs/planned")
		f.git("update-index", "--index-version", version)
		f.edit("theirs/changed", "new")

		f.save(put("ours/1", "two"), put("zz", "last"))
		f.sound(" M theirs/changed", " A theirs/planned", "A  theirs/staged", "?? theirs/untracked")
		f.git("commit", "-qm", "theirs")
		equal(t, "our file after their commit", f.git("show", "HEAD:ours/1"), "two")
	}
}

func TestAHandEditIsNeverOverwritten(t *testing.T) {
	f := newFixture(t)
	f.save(put("a", "saved"))
	f.edit("a", "by hand")
	for _, file := range []File{put("a", "next"), Remove("a")} {
		if err := f.trySave(file); !errors.Is(err, ErrEdited) {
			t.Fatalf("got %v, want ErrEdited", err)
		}
	}
	must(t, f.Write(func(tx *Tx) error {
		data, edited, err := tx.Edited("a")
		must(t, err)
		equal(t, "edited", edited, true)
		_, err = tx.Commit("external", Put("a", data))
		must(t, err)
		_, err = tx.Commit("next", put("a", "next"))
		return err
	}))
	equal(t, "the edit", f.git("show", "HEAD~:a"), "by hand")
	f.sound()

	must(t, f.Write(func(tx *Tx) error {
		_, err := tx.Commit("last", put("a", "last"))
		f.edit("a", "at the same moment")
		return err
	}))
	equal(t, "the file", f.onDisk("a"), "at the same moment")
}

func TestAFailedOrEmptyWriteChangesNothing(t *testing.T) {
	f := newFixture(t)
	head := f.save(put("a", "one"))
	equal(t, "head after saving the same", f.save(put("a", "one"), Remove("absent")), head)
	failsWith(t, f.Write(func(tx *Tx) error {
		for i := range 50 {
			_, err := tx.Commit("x", put(fmt.Sprint("b/", i), "text"))
			must(t, err)
		}
		return errors.New("cancelled")
	}), "cancelled")
	equal(t, "head", f.head(), head)
	left, _ := readNames(f.tmpPath(""))
	equal(t, "temporary files", len(left), 0)
	f.sound()
}

func TestAWriteStartsAgainWhenGitMovesTheBranch(t *testing.T) {
	f := newFixture(t)
	f.save(put("a", "one"))
	runs := 0
	must(t, f.Write(func(tx *Tx) error {
		if runs++; runs == 1 {
			f.git("commit", "--allow-empty", "-qm", "theirs")
		}
		_, err := tx.Commit("ours", put("a", "two"))
		return err
	}))
	equal(t, "log", f.git("log", "--format=%s"), "ours\ntheirs\nsave")
	f.sound()
}

func TestNothingIsWrittenOutsideTheWorkTree(t *testing.T) {
	f, outside := newFixture(t), t.TempDir()
	must(t, os.WriteFile(outside+"/secret", []byte("secret"), 0o600))
	must(t, os.Symlink(outside, f.workPath("folder")))
	must(t, os.Symlink(outside+"/secret", f.workPath("file")))
	for _, path := range []string{"folder/new", "folder/secret", "file", "../up", "/abs", ".git/config", "a/.GIT/x", ".g\u200cit/x", "a//b"} {
		if err := f.trySave(put(path, "x")); err == nil {
			t.Errorf("%q was written", path)
		}
		if data, err := f.ReadWork(path); err == nil || errors.Is(err, ErrNotFound) {
			t.Errorf("reading %q gave %q, %v", path, data, err)
		}
	}
	names, _ := readNames(outside)
	equal(t, "outside", strings.Join(names, " "), "secret")
}
