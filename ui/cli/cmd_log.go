package cli

import (
	"context"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"chathub/chat"
	"chathub/repo"
	"chathub/ui/term"
)

func init() { register(newLogCommand) }

func newLogCommand(s *session) *cobra.Command {
	var limit int
	cmd := mark(&cobra.Command{
		Use:               "log [CHAT]",
		SuggestFor:        []string{"history"},
		Short:             "List the commits of one chat or of all, newest first",
		Args:              takes("[CHAT]"),
		ValidArgsFunction: s.completeChats,
		RunE:              func(cmd *cobra.Command, args []string) error { return s.log(cmd.Context(), args, limit) },
	}, hasJSON)
	limitFlag(cmd, &limit, "list only the newest `N`")
	return cmd
}

// logged is a row of `log --json`.
type logged struct {
	Commit  string      `json:"commit"`
	Time    time.Time   `json:"time"`
	Action  chat.Action `json:"action"`
	Chat    string      `json:"chat,omitempty"` // unless several changed, or none
	Subject string      `json:"subject"`
}

func (s *session) log(ctx context.Context, names []string, limit int) error {
	q := repo.LogQuery{Limit: limit}
	r, err := s.repo()
	if err != nil {
		return err
	}
	if len(names) == 0 {
		s.takeHandEdits(ctx, r)
	} else if _, q.Chat, err = s.findPastChat(ctx, names[0], ""); err != nil {
		return err
	}
	commits, err := r.Log(ctx, q)
	switch {
	case err != nil:
		return err
	case s.json:
		rows := make([]logged, len(commits))
		for i, c := range commits {
			rows[i] = logged{Commit: c.Hash, Time: c.Time.UTC(), Action: c.Action, Subject: c.Subject}
			if len(c.Chats) == 1 {
				rows[i].Chat = c.Chats[0]
			}
		}
		return s.printJSON(rows)
	case len(commits) == 0:
		s.remark("There are no commits yet.")
	}
	s.printRows(s.commitRows(commits, q.Chat == ""))
	return nil
}

func (s *session) commitRows(commits []repo.Commit, withChat bool) []string {
	t := s.theme()
	rows := make([]string, len(commits))
	for i, c := range commits {
		facts, subject := localTime(c.Time), term.CleanLine(c.Subject)
		if withChat {
			facts += "  " + chatsColumn(c.Chats)
		}
		if !strings.HasPrefix(subject, string(c.Action)) {
			subject = string(c.Action) + ": " + subject
		}
		rows[i] = t.Accent.Paint(shortHash(c.Hash)) + "  " + t.Faint.Paint(facts) + "  " + subject
	}
	return rows
}

// chatsColumn is enough of an id to name the chat that a commit changed, or else a count.
func chatsColumn(ids []string) string {
	const width = 11
	var text string
	if len(ids) == 1 {
		id := []rune(term.CleanLine(ids[0]))
		text = string(id[:min(len(id), width-3)])
	} else if len(ids) > 1 {
		text = count(len(ids), "chat")
	}
	return term.Fit(text, width)
}
