package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"chathub/repo/remote"
)

func init() { register(newSyncCommand) }

func newSyncCommand(s *session) *cobra.Command {
	var yes bool
	cmd := &cobra.Command{
		Use:               "sync [URL]",
		SuggestFor:        []string{"push", "pull", "backup"},
		Short:             "Fetch, merge and push the history, through any git remote",
		Long:              "Fetch, merge and push the history, through any git remote. The URL is remembered. It needs the git program.",
		Example:           "  chathub sync server:chats.git",
		Args:              takes("[URL]"),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			r, err := s.repo()
			if err != nil {
				return err
			}
			s.takeHandEdits(cmd.Context(), r)
			result, err := remote.Sync(cmd.Context(), r, remote.Options{URL: strings.Join(args, ""), Confirm: func(question string) bool {
				if yes {
					s.warnf("%s Yes.", question)
				}
				if yes || !interactive() {
					return yes // a refusal comes back as an error that repeats the question
				}
				answer, _ := s.prompt(cmd.Context(), question+" [y/N]") // no answer is no consent
				return strings.EqualFold(answer, "y") || strings.EqualFold(answer, "yes")
			}})
			for _, warning := range result.Warnings {
				s.warnf("%s", warning)
			}
			if err == nil {
				s.printf("%s", result)
			}
			return err
		},
	}
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "agree to sending chats to a new address, and to purges from other machines")
	return cmd
}
