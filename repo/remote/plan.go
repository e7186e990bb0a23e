package remote

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"

	"chathub/chat"
	"chathub/repo"
	"chathub/repo/gitstore"
)

// Plan is what a purge would take.
type Plan struct {
	ID, Title   string
	Deleted     bool
	Messages    int // on every branch of its last version
	Commits     int
	Attachments int    // stored ones, some of which other chats may use too
	Forks       []Fork // other chats that hold some of the same text
	Remote      string // with any password hidden; "" if there is none
}

// Fork is a chat that was copied from another, or that another was copied from.
type Fork struct {
	ID, Title string
	Deleted   bool
}

// Notice is what to tell the person before asking.
func (p *Plan) Notice() string {
	var text strings.Builder
	what := "chat"
	if p.Deleted {
		what = "deleted chat"
	}
	fmt.Fprintf(&text, "This erases the %s %s (%s) from all history, for good: %s, %s with their subjects", what,
		quote(p.Title), chat.Line(p.ID, 80), count(p.Messages, "message"), count(p.Commits, "commit"))
	if p.Attachments > 0 {
		fmt.Fprintf(&text, ", and %s unless another chat uses the same", count(p.Attachments, "attachment"))
	}
	text.WriteString(".\nEvery other chat keeps its history, but commit ids will change, and git's reflogs are emptied.\n")
	if len(p.Forks) > 0 {
		text.WriteString("These forks hold some of the same text, and stay unless you purge them too:\n")
	}
	for _, f := range p.Forks {
		if fmt.Fprintf(&text, "  %s  %s", chat.Line(f.ID, 80), chat.Line(f.Title, 80)); f.Deleted {
			text.WriteString(" (deleted)")
		}
		text.WriteString("\n")
	}
	if p.Remote != "" {
		fmt.Fprintf(&text, "The next sync purges it from %s, and your other machines then ask to do the same.\n", p.Remote)
	}
	text.WriteString("A remote, a git host or a backup may keep old copies, so change any password that was in it.")
	return text.String()
}

// Confirms reports whether an answer is the chat's title, as a person would type it, or its id.
func (p *Plan) Confirms(answer string) bool {
	plain := func(text string) string {
		return chat.Fold(chat.Line(strings.Trim(strings.TrimSpace(text), `"…`), 1000))
	}
	return plain(answer) != "" && slices.Contains([]string{plain(p.Title), plain(quote(p.Title)), plain(p.ID)}, plain(answer))
}

// PlanPurge describes the purge of a chat, deleted or not.
func PlanPurge(ctx context.Context, r *repo.Repo, id string) (*Plan, error) {
	if err := cmp.Or(r.Writable(), r.CommitEdits(ctx)); err != nil {
		return nil, err
	}
	chats, err := everyChat(ctx, r)
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(chats, func(c listedChat) bool { return c.ID == id })
	if i < 0 {
		return nil, fmt.Errorf("history has no chat with the id %s: %w", id, repo.ErrNotFound)
	}
	log, err := r.Log(ctx, repo.LogQuery{Chat: id})
	if err != nil {
		return nil, err
	}
	state, err := Status(ctx, r)
	if err != nil {
		return nil, err
	}
	p := &Plan{ID: id, Title: chats[i].Title, Deleted: chats[i].Deleted, Commits: len(log), Remote: state.URL}
	c, _, err := chats[i].file.read(r.Git())
	if err != nil {
		return nil, err
	}
	c = cmp.Or(c, &chat.Chat{ID: id})
	data, err := chats[i].file.chatData(r.Git())
	if err != nil {
		return nil, err
	}
	p.Messages, p.Attachments = len(c.All()), len(slices.Compact(slices.Sorted(slices.Values(attachmentsIn(data)))))
	p.Forks, err = findForks(ctx, r, c, chats)
	return p, err
}

// listedChat is a chat and the last version of its file.
type listedChat struct {
	Fork
	file file
}

func everyChat(ctx context.Context, r *repo.Repo) (chats []listedChat, err error) {
	for _, deleted := range []bool{false, true} {
		list, err := r.List(ctx, repo.ListQuery{Deleted: deleted})
		if err != nil {
			return nil, err
		}
		at, err := r.Git().Head()
		if err != nil {
			return nil, err
		}
		for _, s := range list {
			if deleted {
				last, err := r.Log(ctx, repo.LogQuery{Chat: s.ID, Limit: 1})
				if err != nil || len(last) == 0 {
					return nil, cmp.Or(err, fmt.Errorf("history has lost chat %s meanwhile", s.ID))
				}
				at = plumbing.NewHash(last[0].Parent)
			}
			tree, err := r.Git().TreeOf(at)
			if err != nil {
				return nil, err
			}
			var e gitstore.Entry
			e, _ = r.Git().Lookup(tree, s.Path) // one that has just moved is only left out of the search for forks
			chats = append(chats, listedChat{Fork{s.ID, s.Title, deleted}, fileAt(s.Path, e)})
		}
	}
	return chats, nil
}

// findForks looks among the forks and the chats that they came from for those that share a message with c.
func findForks(ctx context.Context, r *repo.Repo, c *chat.Chat, chats []listedChat) (forks []Fork, err error) {
	m := newMeter(r, "Looking for forks")
	defer m.end()
	family := map[string]bool{c.ForkedFrom: true}
	for i, other := range chats {
		m.show(i, len(chats))
		data, err := other.file.chatData(r.Git())
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		if bytes.Contains(data, []byte(`forked_from"`)) {
			if fork, _, _ := repo.ReadChat(other.file.path, data); fork != nil {
				family[fork.ID], family[fork.ForkedFrom] = true, true
			}
		}
	}
	ours := c.Tree()
	for _, other := range chats {
		if !family[other.ID] || other.ID == c.ID {
			continue
		}
		kin, _, err := other.file.read(r.Git())
		if err != nil {
			return nil, err
		}
		if kin != nil && (kin.ForkedFrom == c.ID || kin.ID == c.ForkedFrom || slices.ContainsFunc(kin.All(), func(m chat.Message) bool {
			return ours.Has(m.ID) && ours.Message(m.ID).Content == m.Content
		})) {
			forks = append(forks, other.Fork)
		}
	}
	return forks, nil
}
