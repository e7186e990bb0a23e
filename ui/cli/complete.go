package cli

import (
	"github.com/spf13/cobra"
)

func completeFlag(cmd *cobra.Command, name string, complete cobra.CompletionFunc) {
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(name, complete)) // fails only for a flag that does not exist
}

func (s *session) completeUsers(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	if s.configure() != nil {
		return nil, cobra.ShellCompDirectiveError
	}
	return s.config.Users(), cobra.ShellCompDirectiveNoFileComp
}
