package cli

import (
	"github.com/spf13/cobra"

	"chathub/chat"
	"chathub/repo"
)

func init() {
	register(toggle{name: "pin", short: "Keep a chat at the top of the app's list",
		done: "Pinned", undone: "Unpinned", set: (*repo.Repo).Pin}.command)
	register(toggle{name: "archive", short: "Fold a chat away in the app; search still finds it",
		done: "Archived", undone: "Unarchived", set: (*repo.Repo).Archive}.command)
}

// toggle is a command that turns something on for a chat, and with --undo turns it off.
type toggle struct {
	name, short  string
	done, undone string
	set          func(r *repo.Repo, id string, on bool) (*chat.Chat, string, error)
}

func (t toggle) command(s *session) *cobra.Command {
	var undo bool
	cmd := mark(&cobra.Command{
		Use:               t.name + " CHAT",
		SuggestFor:        []string{"un" + t.name},
		Short:             t.short,
		Args:              takes("CHAT"),
		ValidArgsFunction: s.completeChats,
		RunE: func(cmd *cobra.Command, args []string) error {
			r, id, err := s.findChat(cmd.Context(), args[0], repo.Scope{})
			if err != nil {
				return err
			}
			c, commit, err := t.set(r, id, !undo)
			switch {
			case err != nil:
				return err
			case undo:
				return s.report(id, commit, "%s %s.", t.undone, named(c))
			}
			return s.report(id, commit, "%s %s.", t.done, named(c))
		},
	}, hasJSON)
	cmd.Flags().BoolVar(&undo, "undo", false, "un"+t.name+" it")
	return cmd
}
