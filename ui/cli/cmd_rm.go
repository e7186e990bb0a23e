package cli

import (
	"github.com/spf13/cobra"
)

func init() { register(newRemoveCommand) }

func newRemoveCommand(s *session) *cobra.Command {
	return mark(&cobra.Command{
		Use:               "rm CHAT",
		SuggestFor:        []string{"delete", "remove"},
		Short:             "Delete a chat; restore brings it back",
		Long:              "Delete a chat. Its history stays, so `chathub restore` brings it back. To erase it for good, use `chathub purge`.",
		Args:              takes("CHAT"),
		ValidArgsFunction: s.completeChats,
		RunE: func(cmd *cobra.Command, args []string) error {
			r, c, err := s.loadChat(cmd.Context(), args[0], "")
			if err != nil {
				return err
			}
			commit, err := r.Delete(c.ID)
			if err != nil {
				return err
			}
			return s.report(c.ID, commit, "Deleted %s.\nTo bring it back, run `chathub restore %s`", named(c), shellWord(c.ID))
		},
	}, hasJSON)
}
