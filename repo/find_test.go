package repo

import (
	"errors"
	"strings"
	"testing"
)

func TestAChatIsFoundByItsIDItsStartOrItsTitle(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	for i, c := range [][2]string{
		{"3f9c2a7b", "Learning Python"}, {"3f9d0000", "Python学習手順"}, {"3f9c", "Short"}, {"77770000", "Notes"},
		{"88880000", "Notes"}, {"99990000", "notes"}, {"cafe0000", "Trip"}, {"aaaa0000", "cafe"}, {"bbbb0000", "Old name"},
		{"dddd0000", "Gone"}, {"EEEE0000", "Capitals"},
	} {
		d.put("chats/"+c[0]+".json", handMade(c[0], c[1], i+1))
	}
	then := d.commitAt("2026-04-01T00:00:00Z", "mine")
	_, _, err := d.Rename("bbbb0000", "New name")
	d.ok(err)
	_, err = d.Delete("dddd0000")
	d.ok(err)

	for _, c := range []struct {
		name string
		in   Scope
		want string
	}{
		{"3f9c2a7b", Scope{}, "3f9c2a7b"}, {"3f9c", Scope{}, "3f9c"}, {"3F9D", Scope{}, "3f9d0000"}, {"eeee", Scope{}, "EEEE0000"},
		{"Learning Python", Scope{}, "3f9c2a7b"}, {" learning python ", Scope{}, "3f9c2a7b"}, {"ｐｙｔｈｏｎ学習手順", Scope{}, "3f9d0000"},
		{"notes", Scope{}, "99990000"}, {"Old name", Scope{At: then}, "bbbb0000"}, {"New name", Scope{At: then}, "bbbb0000"},
		{"Gone", Scope{At: then}, "dddd0000"}, {"dddd", Scope{Deleted: true}, "dddd0000"},
	} {
		id, err := d.Find(t.Context(), c.name, c.in)
		d.ok(err)
		d.equal(c.name, id, c.want)
	}
	for name, says := range map[string][]string{
		"3f9":      {"any of 3 chats", "3f9c2a7b", "Learning Python", "3f9d0000"},
		"Notes":    {"any of 2 chats", "77770000", "88880000"},
		"cafe":     {"any of 2 chats", "cafe0000", "aaaa0000"},
		"Gone":     {"was deleted", "chathub restore dddd0000"},
		"python":   {"come near", "Learning Python"},
		"Old name": {"no chat has", "chathub list"},
		"%":        {"no chat has"},
		" ":        {"name a chat"},
	} {
		_, err := d.Find(t.Context(), name, Scope{})
		d.refused(err, says...)
	}
}

func TestRevisionsMeanWhatTheyDoToGit(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	_, err := d.Resolve(t.Context(), "HEAD")
	d.refused(err, "none yet")
	first := d.commitAt("2026-03-01T10:00:00Z", "first")
	d.run("switch", "-qc", "side")
	d.commitAt("2026-03-02T10:00:00Z", "side")
	d.run("switch", "-q", "main")
	d.commitAt("2026-03-03T10:00:00Z", "second")
	d.run("merge", "-q", "--no-ff", "--no-commit", "side")
	head := d.commitAt("2026-03-05T10:00:00Z", "merge")

	for _, catalog := range []string{"none", "built"} {
		for rev, same := range map[string]string{
			"HEAD": "HEAD", "head~": "HEAD~", "@~2": "HEAD~2", "HEAD^2": "HEAD^2", "HEAD^2~1": first, "HEAD^^": first, "HEAD~0": head,
			"ＨＥＡＤ〜１": "HEAD~", " " + strings.ToUpper(first[:7]) + "\n": first, head + "~1": "HEAD~",
			"2026-03-02T23:00Z": first, "2026-03-03T10:00:00Z": "HEAD~", "2026-03-03 18:59:59+09:00": first, "now": head,
		} {
			c, err := d.Resolve(t.Context(), rev)
			d.ok(err)
			d.equal(rev+" with the catalog "+catalog, c.Hash+" "+c.Subject, d.run("log", "-1", "--format=%H %s", same))
		}
		for rev, says := range map[string]string{
			"HEAD~3": "the first is " + head[:7] + "~2", "HEAD~999": "does not go back", "HEAD^3": "no parent number 3", "HEAD~x": "not a commit or a date",
			"HEAD~-1": "not a commit or a date", "abc": "too short", "0000000": "no commit starts with", "": "not a commit or a date",
			"2026-02-01": "the first was made at", "03/04/2026": "2026-03-04 for March 4", "../config": "not a commit or a date",
			d.run("rev-parse", "HEAD^{tree}"): "no commit starts with",
		} {
			_, err := d.Resolve(t.Context(), rev)
			d.refused(err, says)
		}
		d.ok(d.CatchUp(t.Context()))
	}
	_, err = d.LoadAt("nobody", first)
	d.equal("a chat that did not exist", errors.Is(err, ErrNotFound), true)
}

func TestTheListHasShelvesAndAFilter(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	with := func(file, fields string) string { return strings.Replace(file, "{", "{"+fields+",", 1) }
	d.put("chats/a.json", with(handMade("a", "Pinned café", 1), `"pinned": true`))
	d.put("chats/b.json", with(handMade("b", "Archived", 4), `"archived": true, "pinned": true`))
	d.put("chats/c.json", with(handMade("c", "京都の旅", 3), `"tags": ["Travel"]`))
	d.put("chats/d.json", handMade("d", "100% done", 2))
	d.commitAt("2026-04-01T00:00:00Z", "mine")
	for _, at := range []string{"", "HEAD"} {
		for q, want := range map[ListQuery]string{
			{}: "Archived, 京都の旅, 100% done, Pinned café", {Limit: 1}: "Archived", {Shelf: Archived}: "Archived",
			{Shelf: Active}: "Pinned café, 京都の旅, 100% done", {Shelf: Active, Limit: 2}: "Pinned café, 京都の旅",
			{Filter: "CAFE pin"}: "Pinned café", {Filter: "京都　#travel"}: "京都の旅", {Filter: "%"}: "100% done",
		} {
			q.At = at
			d.equal("the list", d.titles(q), want)
		}
	}
}
