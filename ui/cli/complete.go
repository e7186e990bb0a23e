package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"chathub/chat"
	"chathub/repo"
)

// maxCompletions is as many as a shell can usefully show.
const maxCompletions = 200

func completeFlag(cmd *cobra.Command, name string, complete cobra.CompletionFunc) {
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(name, complete)) // fails only for a flag that does not exist
}

func (s *session) completeUsers(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	if s.configure() != nil {
		return nil, cobra.ShellCompDirectiveError
	}
	return s.config.Users(), cobra.ShellCompDirectiveNoFileComp
}

// completeChats completes a CHAT that is the first argument.
func (s *session) completeChats(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	return s.completeAnyChat(cmd, args, typed)
}

// completeAnyChat completes a CHAT in any place, the value of a flag included.
func (s *session) completeAnyChat(cmd *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	return s.completeListed(cmd, typed, repo.ListQuery{})
}

// completeListed offers the latest chats: by id with the title beside it, or by title once one is begun.
func (s *session) completeListed(cmd *cobra.Command, typed string, q repo.ListQuery) (names []string, _ cobra.ShellCompDirective) {
	r := s.repoToComplete()
	if r == nil {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	list, _ := r.List(cmd.Context(), q) // a shell has nowhere to show an error
	for _, c := range list {
		switch title := chat.Line(c.Title, len(c.Title)); {
		case len(names) == maxCompletions:
		case strings.HasPrefix(c.ID, typed) && c.ID == chat.Line(c.ID, len(c.ID)):
			names = append(names, cobra.CompletionWithDesc(c.ID, title))
		case strings.HasPrefix(title, typed) && title == c.Title:
			names = append(names, title)
		}
	}
	return names, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
}

// repoToComplete is the repository if there is one already: pressing tab makes none.
func (s *session) repoToComplete() *repo.Repo {
	if s.configure() != nil || !slices.Contains(s.config.Users(), s.config.User) {
		return nil
	}
	r, _ := s.repo()
	return r
}
