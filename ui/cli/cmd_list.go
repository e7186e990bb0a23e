package cli

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"chathub/repo"
	"chathub/ui/term"
)

func init() { register(newListCommand) }

func newListCommand(s *session) *cobra.Command {
	var q repo.ListQuery
	cmd := mark(&cobra.Command{
		Use:        "list",
		SuggestFor: []string{"ls"},
		Short:      "List the chats, the latest activity first",
		Example: `  chathub list --limit 10
  chathub list --at 2026-03-01
  chathub list --deleted`,
		Args:              takes(),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              func(cmd *cobra.Command, _ []string) error { return s.list(cmd.Context(), q) },
	}, hasJSON)
	limitFlag(cmd, &q.Limit, "list only the first `N`")
	s.atFlag(cmd, &q.At, "list the chats as they were at `REV`")
	cmd.Flags().BoolVar(&q.Deleted, "deleted", false, "list only the deleted chats, the latest deletion first")
	return cmd
}

// listed is a row of `list --json`.
type listed struct {
	ID       string    `json:"id"`
	Title    string    `json:"title"`
	Created  time.Time `json:"created"`
	Updated  time.Time `json:"updated"`
	Messages int       `json:"messages"`
	Path     string    `json:"path"`
	Tags     []string  `json:"tags,omitempty"`
	Pinned   bool      `json:"pinned,omitzero"`
	Archived bool      `json:"archived,omitzero"`
	Deleted  time.Time `json:"deleted,omitzero"`
	Problem  string    `json:"problem,omitempty"`
}

func (s *session) list(ctx context.Context, q repo.ListQuery) error {
	if q.Deleted && q.At != "" {
		return usagef("--deleted lists the chats that are gone now, so it takes no --at")
	}
	r, err := s.repo()
	if err != nil {
		return err
	}
	if q.At == "" {
		s.takeHandEdits(ctx, r)
	}
	chats, err := r.List(ctx, q)
	switch {
	case err != nil:
		return err
	case s.json:
		rows := make([]listed, len(chats))
		for i, c := range chats {
			rows[i] = listed{c.ID, c.Title, c.Created.UTC(), c.Updated.UTC(), c.Messages, c.Path,
				c.Tags, c.Pinned, c.Archived, c.Deleted.UTC(), c.Problem}
		}
		return s.printJSON(rows)
	case len(chats) > 0:
		s.printRows(s.chatRows(chats))
	case q.Deleted:
		s.remark("No chat is deleted.")
	case q.At != "":
		s.remark("There were no chats then.")
	default:
		s.remark("There are no chats yet. Run `chathub` to start one, or `chathub import` to bring yours in.")
	}
	return nil
}

// takeHandEdits commits what was changed by hand, so that the list is of the files as they are. Where that
// fails, what is committed can still be listed.
func (s *session) takeHandEdits(ctx context.Context, r *repo.Repo) {
	problems, err := r.Scan(ctx)
	for _, p := range problems {
		s.warnf("warning: %v", p)
	}
	if err != nil && ctx.Err() == nil {
		s.warnf("warning: edits made by hand are not listed: %v", err)
	}
}

func (s *session) chatRows(chats []repo.Summary) []string {
	t := s.theme()
	var idWidth, most int
	for _, c := range chats {
		idWidth, most = max(idWidth, term.Width(term.CleanLine(c.ID))), max(most, c.Messages)
	}
	rows := make([]string, len(chats))
	for i, c := range chats {
		when := c.Updated
		if !c.Deleted.IsZero() {
			when = c.Deleted
		}
		facts := fmt.Sprintf("%s  %*d", localTime(when), len(strconv.Itoa(most)), c.Messages)
		rows[i] = t.Accent.Paint(term.Fit(term.CleanLine(c.ID), idWidth)) + "  " + t.Faint.Paint(facts) + "  " + term.CleanLine(c.Title)
		if labels := chatLabels(c.Tags, c.Pinned, c.Archived); labels != "" {
			rows[i] += "  " + t.Faint.Paint(labels)
		}
		if c.Problem != "" {
			rows[i] += "  " + t.Bad.Paint("(unreadable)")
		}
	}
	return rows
}

// chatLabels says how a chat is filed, as in "#go #work (pinned)".
func chatLabels(tags []string, pinned, archived bool) (labels string) {
	for _, tag := range tags {
		labels += " #" + term.CleanLine(tag)
	}
	if pinned {
		labels += " (pinned)"
	}
	if archived {
		labels += " (archived)"
	}
	return labels[min(1, len(labels)):]
}
