package repo

import (
	"bytes"
	"database/sql"
	"errors"
	"os"
	"sync"
	"testing"
)

// answers is all that the catalog has to say.
func (d *desk) answers() []any {
	d.t.Helper()
	return []any{d.list(ListQuery{}), d.list(ListQuery{Deleted: true}), d.list(ListQuery{At: "HEAD~"}), d.log(LogQuery{})}
}

func TestTheCatalogIsRebuiltWhateverBefallsIt(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	c, _ := d.start("one")
	d = d.restart(false)
	path := d.statePath("catalog.db")
	stale, err := os.ReadFile(path)
	d.ok(err)
	d.start("two")
	_, err = d.Delete(c.ID)
	d.ok(err)
	want := d.answers()

	overwrite := func(change func(data []byte) []byte) func() error {
		return func() error {
			data, err := os.ReadFile(path)
			return errors.Join(err, os.WriteFile(path, change(data), 0o600))
		}
	}
	query := func(statement string) func() error {
		return func() error {
			db, _ := sql.Open("sqlite", path)
			_, err := db.Exec(statement)
			return errors.Join(err, db.Close())
		}
	}
	for name, harm := range map[string]func() error{
		"deleted with its folder": func() error { return os.RemoveAll(d.statePath()) },
		"from an old backup":      overwrite(func([]byte) []byte { return stale }),
		"emptied":                 overwrite(func([]byte) []byte { return nil }),
		"cut short":               overwrite(func(data []byte) []byte { return data[:len(data)/2] }),
		"not a database":          overwrite(bytes.ToUpper),
		"damaged past its header": overwrite(func(data []byte) []byte { return append(data[:8192], bytes.Repeat([]byte{0xa5}, len(data)-8192)...) }),
		"a folder":                func() error { return errors.Join(os.Remove(path), os.Mkdir(path, 0o700)) },
		"of another release":      query(`PRAGMA user_version = 7`),
		"without a table":         query(`DROP TABLE versions`),
		"with nonsense in it":     query(`UPDATE files SET created = 'noon'`),
	} {
		d.quit()
		d.ok(harm())
		d = deskAt(t, d.Dir())
		d.list(ListQuery{Stale: true})
		d.equal("the answers of a catalog that was "+name, d.answers(), want)
		d.equal("is it in memory", d.catalog.InMemory(), false)
	}
}

func TestTheCatalogMayBeDeletedUnderTwoRunningProcesses(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	c, _ := d.start("one")
	other := deskAt(t, d.Dir())
	var readers sync.WaitGroup
	for range 3 {
		d.ok(d.catalog.Discard())
		c = d.say(c, "more")
		for _, r := range []*desk{d, other} {
			readers.Go(func() {
				if log, err := r.Log(t.Context(), LogQuery{Chat: c.ID}); err != nil || len(log) != len(c.Messages) {
					t.Errorf("%d commits for %d messages: %v", len(log), len(c.Messages), err)
				}
			})
		}
		readers.Wait()
	}
}

func TestTheFirstFrameNeverWaitsForGit(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.start("known")
	d = d.restart(false)
	d.put("chats/a.json", handMade("a", "by hand", 1))
	d.commitAt("2030-01-01T00:00:00Z", "mine")
	d.equal("the first frame", d.titles(ListQuery{Stale: true}), "known")
	d.ok(d.CatchUp(t.Context()))
	d.equal("the next", d.titles(ListQuery{Stale: true}), "known, by hand")
}
