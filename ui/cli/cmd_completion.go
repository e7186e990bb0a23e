package cli

import (
	"github.com/spf13/cobra"
)

func init() { register(newCompletionCommand) }

// newCompletionCommand stands in for cobra's, which takes an unknown shell for a success.
func newCompletionCommand(s *session) *cobra.Command {
	return mark(&cobra.Command{
		Use:   "completion SHELL",
		Short: "Print the completion script for bash, zsh or fish",
		Example: `  source <(chathub completion bash)
  chathub completion zsh > "${fpath[1]}/_chathub"
  chathub completion fish > ~/.config/fish/completions/chathub.fish`,
		Args:      takes("SHELL"),
		ValidArgs: []string{"bash", "zsh", "fish", "powershell"},
		RunE: func(cmd *cobra.Command, args []string) error {
			switch root := cmd.Root(); args[0] {
			case "bash":
				return root.GenBashCompletionV2(s.stdout, true)
			case "zsh":
				return root.GenZshCompletion(s.stdout)
			case "fish":
				return root.GenFishCompletion(s.stdout, true)
			case "powershell":
				return root.GenPowerShellCompletionWithDesc(s.stdout)
			}
			return usagef("there is no completion for %q: choose bash, zsh, fish or powershell", args[0])
		},
	}, noConfig)
}
