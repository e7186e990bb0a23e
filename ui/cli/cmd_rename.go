package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"chathub/repo"
)

func init() { register(newRenameCommand) }

func newRenameCommand(s *session) *cobra.Command {
	return mark(&cobra.Command{
		Use:               "rename CHAT TITLE",
		SuggestFor:        []string{"mv", "title"},
		Short:             "Give a chat a new title",
		Args:              takes("CHAT", "TITLE"),
		ValidArgsFunction: s.completeChats,
		RunE: func(cmd *cobra.Command, args []string) error {
			if strings.TrimSpace(args[1]) == "" {
				return usagef("TITLE is empty")
			}
			r, id, err := s.findChat(cmd.Context(), args[0], repo.Scope{})
			if err != nil {
				return err
			}
			c, commit, err := r.Rename(id, args[1])
			if err != nil {
				return err
			}
			return s.report(id, commit, "Renamed to %s.", named(c))
		},
	}, hasJSON)
}
