package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"chathub/chat"
)

func init() { register(newRateCommand) }

func newRateCommand(s *session) *cobra.Command {
	var undo bool
	var message string
	ratings := []string{chat.Up, chat.Down}
	cmd := mark(&cobra.Command{
		Use:        "rate CHAT up|down [COMMENT]",
		SuggestFor: []string{"unrate"},
		Short:      "Rate a chat's last reply, or another",
		Example: `  chathub rate 3f9c up
  chathub rate 3f9c down "the dates are wrong" --message 5be2
  chathub rate 3f9c --undo`,
		Args: func(cmd *cobra.Command, args []string) error {
			if undo {
				return takes("CHAT", "[RATING]")(cmd, args)
			}
			return takes("CHAT", "the rating, up or down,", "[COMMENT]")(cmd, args)
		},
		ValidArgsFunction: func(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
			if len(args) == 1 {
				return ratings, cobra.ShellCompDirectiveNoFileComp
			}
			return s.completeChats(cmd, args, typed)
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			var rating, comment string
			if !undo {
				if rating, comment = strings.TrimSpace(chat.Fold(args[1])), strings.Join(args[2:], ""); !slices.Contains(ratings, rating) {
					return usagef("%q is not a rating: write up or down", args[1])
				}
			}
			r, c, err := s.loadChat(cmd.Context(), args[0], "")
			if err != nil {
				return err
			}
			reply, err := findReply(c, message)
			if err != nil {
				return err
			}
			_, commit, err := r.Rate(c.ID, reply.ID, rating, comment)
			switch {
			case err != nil:
				return err
			case undo:
				return s.report(c.ID, commit, "“%s” has no rating.", chat.Line(reply.Content, 60))
			}
			return s.report(c.ID, commit, "Rated “%s” %s.", chat.Line(reply.Content, 60), rating)
		},
	}, hasJSON)
	cmd.Flags().Var((*word)(&message), "message", "rate the reply whose id is or starts with `ID`, on any branch")
	cmd.Flags().BoolVar(&undo, "undo", false, "take the rating and its comment back")
	completeFlag(cmd, "message", cobra.NoFileCompletions)
	return cmd
}

// findReply returns the message that an id or the start of one names, or with none, the thread's last reply.
func findReply(c *chat.Chat, name string) (chat.Message, error) {
	if name == "" {
		for _, m := range slices.Backward(c.Messages) {
			if m.Role == chat.Assistant {
				return m, nil
			}
		}
		return chat.Message{}, fmt.Errorf("%s has no reply to rate", named(c))
	}
	if c.Has(name) {
		return c.Tree().Message(name), nil
	}
	found := slices.DeleteFunc(c.All(), func(m chat.Message) bool { return !strings.HasPrefix(m.ID, name) })
	if len(found) != 1 {
		return chat.Message{}, fmt.Errorf("%s has %s whose id starts with %q: `chathub show %s --json` lists the ids",
			named(c), count(len(found), "message"), name, shellWord(c.ID))
	}
	return found[0], nil
}
