package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"chathub/chat"
	"chathub/repo"
)

func init() { register(newTagCommand) }

func newTagCommand(s *session) *cobra.Command {
	var undo bool
	cmd := mark(&cobra.Command{
		Use:        "tag CHAT TAG...",
		SuggestFor: []string{"untag"},
		Short:      "Add tags to a chat, or take them off",
		Example: `  chathub tag 3f9c work "to read"
  chathub tag 3f9c --undo work`,
		Args:              func(cmd *cobra.Command, args []string) error { return takes("CHAT")(cmd, args[:min(len(args), 1)]) },
		ValidArgsFunction: s.completeChats,
		RunE: func(cmd *cobra.Command, args []string) error {
			tags := chat.ParseTags(strings.Join(args[1:], ","))
			if len(tags) == 0 {
				return usagef("TAG is missing: write it without #, which starts a comment in a shell")
			}
			r, id, err := s.findChat(cmd.Context(), args[0], repo.Scope{})
			if err != nil {
				return err
			}
			change := r.AddTags
			if undo {
				change = r.RemoveTags
			}
			c, commit, err := change(id, tags)
			switch {
			case err != nil:
				return err
			case len(c.Tags) == 0:
				return s.report(id, commit, "%s has no tags.", named(c))
			}
			return s.report(id, commit, "%s is tagged %s", named(c), chatLabels(c.Tags, false, false))
		},
	}, hasJSON)
	cmd.Flags().BoolVar(&undo, "undo", false, "take these tags off")
	return cmd
}
