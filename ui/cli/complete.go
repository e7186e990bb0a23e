package cli

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"chathub/chat"
	"chathub/repo"
)

const (
	maxCompletions     = 200 // as many as a shell can usefully show
	completionPatience = time.Second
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
	ctx, cancel := context.WithTimeout(cmd.Context(), completionPatience)
	defer cancel()
	list, _ := r.List(ctx, q) // a shell has nowhere to show an error
	for _, c := range list {
		switch title := chat.Line(c.Title, len(c.Title)); {
		case len(names) == maxCompletions:
		case strings.HasPrefix(c.ID, typed) && offerable(c.ID):
			names = append(names, cobra.CompletionWithDesc(c.ID, title))
		case strings.HasPrefix(title, typed) && offerable(c.Title):
			names = append(names, title)
		}
	}
	return names, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
}

// completeCommits completes a REV with the newest commits, of the chat if one is named already.
func (s *session) completeCommits(cmd *cobra.Command, args []string, _ string) (hashes []string, _ cobra.ShellCompDirective) {
	r := s.repoToComplete()
	if r == nil {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	ctx, cancel := context.WithTimeout(cmd.Context(), completionPatience)
	defer cancel()
	q := repo.LogQuery{Limit: maxCompletions}
	if len(args) > 0 {
		_, q.Chat, _ = s.findPastChat(ctx, args[0], "")
	}
	commits, _ := r.Log(ctx, q)
	for _, c := range commits {
		hashes = append(hashes, cobra.CompletionWithDesc(shortHash(c.Hash), localTime(c.Time)+"  "+c.Subject))
	}
	return hashes, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
}

// completeModels offers the recent models, and those of the backends that answer in time.
func (s *session) completeModels(cmd *cobra.Command, _ []string, _ string) (models []string, _ cobra.ShellCompDirective) {
	if r := s.repoToComplete(); r != nil {
		models = r.RecentModels()
	}
	if s.backends != nil {
		ctx, cancel := context.WithTimeout(cmd.Context(), completionPatience)
		defer cancel()
		found, _ := s.findModels(ctx)
		models = append(models, found...)
	}
	slices.Sort(models)
	models = slices.DeleteFunc(slices.Compact(models), func(name string) bool { return !offerable(name) })
	return models, cobra.ShellCompDirectiveNoFileComp
}

// offerable reports whether a shell may be given a name from a file or a server: some expand what they complete.
func offerable(name string) bool {
	return !strings.ContainsAny(name, "$`<>") && name == chat.Line(name, len(name))
}

func (s *session) completePresets(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	if s.configure() != nil {
		return nil, cobra.ShellCompDirectiveError
	}
	return slices.Sorted(maps.Keys(s.config.Presets)), cobra.ShellCompDirectiveNoFileComp
}

// repoToComplete is the repository if there is one already: pressing tab makes none.
func (s *session) repoToComplete() *repo.Repo {
	if s.configure() != nil || !s.hasRepo() {
		return nil
	}
	r, _ := s.repo()
	return r
}
