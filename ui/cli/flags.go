package cli

import (
	"errors"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"chathub/chat"
)

// word is a flag's text that may not be blank, so that a script's unset variable is not taken for the default.
type word string

func (w *word) String() string { return string(*w) }
func (*word) Type() string     { return "string" }

func (w *word) Set(text string) error {
	if *w = word(strings.TrimSpace(text)); *w == "" {
		return errors.New("it is empty")
	}
	return nil
}

// amount is a flag's whole number that may not be negative.
type amount int

func (a *amount) String() string { return strconv.Itoa(int(*a)) }
func (*amount) Type() string     { return "int" }

func (a *amount) Set(text string) error {
	n, err := strconv.ParseUint(strings.TrimSpace(chat.Fold(text)), 10, 31)
	if err != nil {
		return errors.New("give a whole number, or 0 for all")
	}
	*a = amount(n)
	return nil
}

// atFlag gives a command --at.
func (s *session) atFlag(cmd *cobra.Command, at *string, usage string) {
	cmd.Flags().Var((*word)(at), "at", usage)
	completeFlag(cmd, "at", s.completeCommits)
}

// limitFlag gives a command --limit, which is 0 for all.
func limitFlag(cmd *cobra.Command, limit *int, usage string) {
	cmd.Flags().VarP((*amount)(limit), "limit", "n", usage)
	completeFlag(cmd, "limit", cobra.NoFileCompletions)
}
