package cli

import (
	"errors"
	"fmt"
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
				if yes || !interactive() {
					s.warnf("%s", question)
					return yes
				}
				answer, _ := s.prompt(cmd.Context(), question+" [y/N]") // no answer is no consent
				return strings.EqualFold(answer, "y") || strings.EqualFold(answer, "yes")
			}})
			for _, warning := range result.Warnings {
				s.warnf("%s", warning)
			}
			if errors.Is(err, remote.ErrConsent) && !interactive() {
				return fmt.Errorf("%w: run it in a terminal, or add --yes", err)
			} else if err == nil {
				s.printf("%s", result)
			}
			return err
		},
	}
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "agree to sending chats to a new address, and to purges from other machines")
	return cmd
}
