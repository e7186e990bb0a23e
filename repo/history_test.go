package repo

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"chathub/repo/repotest"
)

// handMade is the file of a chat that somebody wrote themselves, last active on that day of March 2026.
func handMade(id, title string, day int) string {
	return fmt.Sprintf(`{"format": 1, "id": %q, "title": %q, "created": "2026-03-%02dT00:00:00Z", "messages": []}`, id, title, day)
}

func (d *desk) subjects(q LogQuery) string {
	d.t.Helper()
	return joinEach(d.log(q), func(c Commit) string { return c.Subject })
}

func TestCommitsAndRevertsByHandAreHistoryToo(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	c, path := d.start("hello")
	d.replace(path, "hello", "howdy")
	d.put("README.md", "my chats")
	edited := d.commitAt("2030-01-01T00:00:00Z", "reword\n\nChat: another")
	d.equal("the list", d.titles(ListQuery{}), "howdy")
	d.run("revert", "--no-edit", "HEAD")

	d.equal("the log", d.actions(c.ID), "external, external, assistant, user")
	d.equal("the log of the chat that the message names", d.actions("another"), "")
	d.equal("now", threadOf(d.load(c.ID)), "hello, re: hello")
	d.equal("then", threadOf(d.loadAt(c.ID, edited)), "howdy, re: howdy")
	d.equal("the list then", d.titles(ListQuery{At: edited}), "howdy")
	d.sound()
}

func TestAMergeBringsInTheOtherSidesCommits(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.put("chats/a.json", handMade("a", "A", 1))
	d.commitAt("2026-03-01T00:00:00Z", "add a")
	d.run("switch", "-qc", "laptop")
	d.put("chats/b.json", handMade("b", "B", 2))
	d.run("rm", "-q", "chats/a.json")
	side := d.commitAt("2026-03-02T00:00:00Z", "b for a")
	d.run("switch", "-q", "main")
	d.put("chats/c.json", handMade("c", "C", 3))
	before := d.commitAt("2026-03-03T00:00:00Z", "add c")
	d.equal("the list before", d.titles(ListQuery{}), "C, A")
	d.equal("the list on a branch that is not merged", d.titles(ListQuery{At: side}), "B")
	d.run("merge", "-q", "--no-commit", "laptop")
	d.refused(d.Writable(), "git merge --continue")
	d.commitAt("2026-03-04T00:00:00Z", "merge")

	d.equal("the log", d.subjects(LogQuery{}), "merge, add c, b for a, add a")
	d.equal("the log of b", d.subjects(LogQuery{Chat: "b"}), "b for a")
	d.equal("the list", d.titles(ListQuery{}), "C, B")
	d.equal("the deleted", d.titles(ListQuery{Deleted: true}), "A")
	d.equal("the list on the other side", d.titles(ListQuery{At: side}), "B")
	d.equal("the list on this side", d.titles(ListQuery{At: before}), "C, A")
	d.equal("a date, which follows first parents", d.titles(ListQuery{At: "2026-03-02 12:00z"}), "A")
}

func TestGitCanResetAndCollectUnderAnOpenRepository(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	kept, _ := d.start("kept")
	base := d.head()
	lost, _ := d.start("lost")
	d.say(kept, "more")
	d.ok(d.CatchUp(t.Context()))
	d.run("gc", "-q")
	d.equal("after gc", threadOf(d.loadAt(lost.ID, "HEAD~3")), "lost")

	d.run("reset", "-q", "--hard", base)
	d.run("reflog", "expire", "--expire=now", "--all")
	d.run("gc", "-q", "--prune=now")
	d.equal("the list", d.titles(ListQuery{}), "kept")
	d.equal("the deleted", d.titles(ListQuery{Deleted: true}), "")
	d.equal("the log", d.actions(""), "assistant, user")
	_, err := d.Load(lost.ID)
	d.equal("the chat that was reset away", errors.Is(err, ErrNotFound), true)
	d.say(d.load(kept.ID), "again")
	d.equal("the thread", threadOf(d.load(kept.ID)), "kept, re: kept, again, re: again")
	d.sound()
}

func TestTheLogComesInPagesAndIsFiltered(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	// The third was made on a machine whose clock was behind.
	for i, day := range []int{2, 4, 1, 4, 6} {
		d.commitAt(fmt.Sprintf("2026-03-%02dT00:00:00Z", day), []string{"one", "Café", "three", "ＣＡＦＥ 設定", "five"}[i])
	}
	var pages []string
	for q := (LogQuery{Limit: 2}); len(d.log(q)) > 0; {
		page := d.log(q)
		pages, q.After = append(pages, d.subjects(q)), page[len(page)-1].Hash
	}
	d.equal("the pages", pages, []string{"five, ＣＡＦＥ 設定", "three, Café", "one"})
	d.equal("by a word", d.subjects(LogQuery{Filter: "cafe"}), "ＣＡＦＥ 設定, Café")
	d.equal("by two", d.subjects(LogQuery{Filter: "設定 external"}), "ＣＡＦＥ 設定")
	d.equal("by hash", d.subjects(LogQuery{Filter: d.head()[:7]}), "five")
	d.equal("by date", d.subjects(LogQuery{Until: time.Date(2026, 3, 3, 0, 0, 0, 0, time.UTC)}), "three, one")
}

func TestBuildingTheCatalogShowsProgressResumesAndHoldsUpNoTurn(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	repotest.History(t, dir, 30, 18)
	d := deskAt(t, dir)
	ctx, stop := context.WithCancel(t.Context())
	var reports []Progress
	d.OnProgress(func(p Progress) {
		if reports = append(reports, p); len(reports) == 1 {
			d.start("in the middle of the build")
			stop()
		}
	})
	d.equal("a build that was stopped", errors.Is(d.CatchUp(ctx), context.Canceled), true)
	d.equal("the reports", reports[:2], []Progress{{"Reading history", batchCommits, 540}, {"Reading history", 540, 540}})

	d = d.restart(false)
	d.equal("the log", joinEach(d.log(LogQuery{}), func(c Commit) string { return c.Hash }),
		strings.ReplaceAll(d.run("rev-list", "HEAD"), "\n", ", "))
	far, err := d.Resolve(t.Context(), "HEAD~300")
	d.ok(err)
	d.equal("far back", far.Hash, d.run("rev-parse", "HEAD~300"))
	d.equal("the first page then", d.list(ListQuery{At: far.Hash, Limit: 5}), d.list(ListQuery{At: far.Hash})[:5])
}

func TestWatchReportsCommitsByOthersOnceTheirFilesAreInPlace(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	c, _ := d.start("hello")
	other, titles := deskAt(t, d.Dir()), make(chan string, 1000)
	ctx, stop := context.WithCancel(t.Context())
	watched := make(chan error)
	go func() {
		watched <- d.Watch(ctx, func() {
			if c, err := d.Load(c.ID); err == nil {
				titles <- c.Title
			}
		})
	}()
	// Nothing tells when the watch has begun, so the other process renames until it is noticed.
	var names []string
	for len(titles) == 0 {
		names = append(names, fmt.Sprint("name ", len(names)))
		_, _, err := other.Rename(c.ID, names[len(names)-1])
		d.ok(err)
	}
	d.equal("a title that the other gave", slices.Contains(names, <-titles), true)
	d.run("reset", "-q", "--hard", fmt.Sprint("HEAD~", len(names)))
	for title := ""; title != "hello"; {
		title = <-titles
	}
	stop()
	d.ok(<-watched)
}
