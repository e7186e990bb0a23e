package repo

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"chathub/chat"
	"chathub/repo/catalog"
)

// maxCandidates is how many chats or commits an error names.
const maxCandidates = 8

// Scope widens where a chat is looked for.
type Scope struct {
	At      string // a commit: the chats and titles of that time come first
	Deleted bool   // chats that are gone count too
}

// Find returns the id of the chat that a person means by name: an id, the start of just one, or a title.
func (r *Repo) Find(ctx context.Context, name string, in Scope) (id string, err error) {
	if strings.TrimSpace(name) == "" {
		return "", errors.New("name a chat by its id, the start of its id, or its title")
	}
	if f, _, err := r.glance(ctx, name); err != nil || f.ours() {
		return f.ID, err
	}
	var found []catalog.File
	if in.At != "" {
		if found, err = r.namedAt(ctx, name, in.At); err != nil {
			return "", err
		}
	}
	if len(found) == 0 {
		if found, err = r.namedNow(ctx, name, in.Deleted); err != nil {
			return "", err
		}
	}
	if len(found) == 0 && in.At == "" {
		if found, err = r.namedByHand(ctx, name); err != nil {
			return "", err
		}
	}
	switch len(found) {
	case 0:
		return "", r.noSuchChat(ctx, name)
	case 1:
		return found[0].ID, nil
	}
	return "", fmt.Errorf("%q could be any of %d chats; name one by its id:%s", name, len(found), chatLines(found))
}

func (r *Repo) namedAt(ctx context.Context, name, rev string) ([]catalog.File, error) {
	commit, err := r.resolve(ctx, rev)
	if err != nil {
		return nil, err
	}
	files, err := r.filesAt(ctx, commit, func(tx *catalog.Tx, seq int64, _ int) ([]catalog.File, error) {
		return tx.Named(seq, name)
	}, func(*catalog.File) bool { return true })
	return bestNamed(files, name), err
}

func (r *Repo) namedNow(ctx context.Context, name string, deleted bool) (files []catalog.File, err error) {
	err = r.ask(ctx, listStage, func(tx *catalog.Tx) (err error) {
		files, err = tx.Named(0, name)
		return err
	})
	if err == nil && deleted {
		var gone []catalog.File
		gone, err = r.deleted(ctx)
		files = append(files, gone...)
	}
	return bestNamed(files, name), err
}

// namedByHand is the last resort: the name may be in a file that was written by hand, and is not committed yet.
// Looking for those takes a while, so it first tells of a deleted chat, as far as that is known without a wait.
func (r *Repo) namedByHand(ctx context.Context, name string) ([]catalog.File, error) {
	if r.near(ctx, historyStage) {
		gone, _ := r.deleted(ctx)
		if gone = bestNamed(gone, name); len(gone) > 0 {
			return nil, notFoundf("chat %q was deleted: `chathub restore %s` brings it back", name, gone[0].ID)
		}
	}
	if _, err := r.commitEdits(ctx); err != nil {
		return nil, err
	}
	return r.namedNow(ctx, name, false)
}

// bestNamed returns the chats that fit a name most closely, each once. A title beats the start of several ids,
// but where it is also the start of just one, neither is guessed.
func bestNamed(files []catalog.File, name string) []catalog.File {
	those := func(fits func(f *catalog.File) bool) (found []catalog.File) {
		seen := map[string]bool{}
		for _, f := range files {
			if !seen[f.ID] && fits(&f) {
				found, seen[f.ID] = append(found, f), true
			}
		}
		return found
	}
	folded := chat.Fold(strings.TrimSpace(name))
	starts := func(f *catalog.File) bool { return strings.HasPrefix(chat.Fold(f.ID), folded) }
	oneStarts := len(those(starts)) == 1
	for _, fits := range []func(*catalog.File) bool{
		func(f *catalog.File) bool { return f.ID == name },
		func(f *catalog.File) bool { return f.Title == name || oneStarts && starts(f) },
		func(f *catalog.File) bool { return starts(f) || chat.Fold(f.Title) == folded },
	} {
		if found := those(fits); len(found) > 0 {
			return found
		}
	}
	return nil
}

// noSuchChat says what the person may have meant.
func (r *Repo) noSuchChat(ctx context.Context, name string) error {
	if like, _ := r.listNow(ctx, catalog.Selection{Filter: name, Limit: maxCandidates}, true); len(like) > 0 {
		return notFoundf("no chat has the id or title %q; these titles come near:%s", name, chatLines(like))
	}
	return notFoundf("no chat has the id or title %q: `chathub list` shows them all", name)
}

func chatLines(files []catalog.File) string {
	slices.SortFunc(files, func(a, b catalog.File) int { return catalog.Selection{}.Compare(&a.Summary, &b.Summary) })
	return candidates(files, func(f catalog.File) string {
		line := chat.Line(f.ID, lineRunes) + "  " + f.Updated.Local().Format(time.DateOnly) + "  " + chat.Line(f.Title, subjectRunes)
		if !f.Deleted.IsZero() {
			line += " (deleted)"
		}
		return line
	})
}

// candidates lists the first few of them, a line each, for the end of an error.
func candidates[T any](all []T, describe func(T) string) string {
	var lines strings.Builder
	for _, c := range all[:min(len(all), maxCandidates)] {
		lines.WriteString("\n  " + describe(c))
	}
	if more := len(all) - maxCandidates; more > 0 {
		fmt.Fprintf(&lines, "\n  and %d more", more)
	}
	return lines.String()
}
