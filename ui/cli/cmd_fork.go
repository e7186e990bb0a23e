package cli

import (
	"github.com/spf13/cobra"
)

func init() { register(newForkCommand) }

func newForkCommand(s *session) *cobra.Command {
	var at string
	cmd := mark(&cobra.Command{
		Use:               "fork CHAT",
		SuggestFor:        []string{"copy", "cp"},
		Short:             "Copy a chat, as it is or as it was, and print the new id",
		Example:           `  chathub open "$(chathub fork 3f9c --at HEAD~4)"`,
		Args:              takes("CHAT"),
		ValidArgsFunction: s.completeChats,
		RunE: func(cmd *cobra.Command, args []string) error {
			r, from, err := s.loadChat(cmd.Context(), args[0], at)
			if err != nil {
				return err
			}
			c, commit, err := r.Fork(from)
			if err != nil {
				return err
			}
			return s.report(c.ID, commit, "%s", c.ID)
		},
	}, hasJSON)
	s.atFlag(cmd, &at, "copy the chat as it was at `REV`")
	return cmd
}
