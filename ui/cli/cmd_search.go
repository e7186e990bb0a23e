package cli

import (
	"context"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"chathub/chat/query"
	"chathub/repo"
	"chathub/ui/term"
	"chathub/ui/theme"
)

func init() { register(newSearchCommand) }

func newSearchCommand(s *session) *cobra.Command {
	q := repo.SearchQuery{Limit: 50, Wait: true}
	var regex bool
	cmd := &cobra.Command{
		Use:   "search QUERY",
		Short: "Find messages and titles, best hits first",
		Long: `Find messages and titles, best hits first.

All the words must be in one message, in any order, and each also matches the start of a longer word.
Quotes make a phrase. Case, accents and width do not matter, and punctuation is text like any other.
Narrow a search with role:user, model:NAME, tag:NAME, after:DATE and before:DATE.`,
		Example: `  chathub search c++ lambda
  chathub search '"connection refused"' role:user after:2026-03
  chathub search --regex 'v\d+\.\d+'
  chathub search -- --force`,
		Args:              func(cmd *cobra.Command, args []string) error { return takes("QUERY")(cmd, args[:min(len(args), 1)]) },
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			switch q.Query, err = query.Parse(strings.Join(args, " "), regex, time.Now()); {
			case err != nil:
				return usageError{err}
			case q.Query.Empty():
				return usagef("QUERY is empty")
			}
			return s.search(cmd.Context(), q)
		},
	}
	flags := cmd.Flags()
	limitFlag(cmd, &q.Limit, "show at most `N` hits, or all for 0")
	flags.BoolVar(&regex, "regex", false, "take QUERY as a Go regular expression")
	flags.BoolVar(&q.History, "history", false, "also search text that is now only in past commits")
	flags.Var((*word)(&q.Chat), "chat", "search only in `CHAT`")
	completeFlag(cmd, "chat", s.completeAnyChat)
	return mark(cmd, hasJSON)
}

// search runs a query whose Chat is still a name.
func (s *session) search(ctx context.Context, q repo.SearchQuery) error {
	limit := q.Limit
	r, err := s.repo()
	if err == nil && q.Chat != "" {
		_, q.Chat, err = s.findPastChat(ctx, q.Chat, "")
	}
	if err != nil {
		return err
	}
	if limit > 0 {
		q.Limit++ // one more tells whether there are more
	}
	hits, _, err := r.Search(ctx, q)
	if err != nil {
		return err
	}
	problems, err := r.Unsearched(ctx)
	if err != nil {
		return err
	}
	for _, p := range problems {
		s.warnf("warning: not searched: %v", p)
	}
	more := limit > 0 && len(hits) > limit
	if more {
		hits = hits[:limit]
	}
	if s.json {
		return s.printJSON(hits)
	}
	s.printHits(hits, q.Query)
	switch {
	case more:
		s.remark("There are more hits: --limit 0 shows them all.")
	case len(hits) == 0:
		s.remark("No hits.")
	}
	return nil
}

// printHits gives each hit two lines: where it is, and its snippet. Only a terminal has them cut to its width.
func (s *session) printHits(hits []repo.Hit, q *query.Query) {
	t := s.theme()
	width, _ := s.stdout.size()
	var lines []string
	for _, hit := range hits {
		facts := "  " + hit.Time.Local().Format("2006-01-02") + "  " + term.CleanLine(hit.Role)
		if hit.Commit != "" {
			facts += "  at " + shortHash(hit.Commit)
		}
		id, title := term.CleanLine(hit.Chat)+"  ", marked(hit.Title, q, t.Bold, t.Match)
		snippet := "    " + marked(hit.Snippet, q, "", t.Match)
		if s.stdout.terminal {
			title, snippet = term.Truncate(title, max(width-term.Width(id+facts), 12)), term.Truncate(snippet, width)
		}
		lines = append(lines, t.Accent.Paint(id)+title+t.Faint.Paint(facts), snippet)
	}
	s.printLines(lines...)
}

// marked is a line of text with the query's words standing out.
func marked(text string, q *query.Query, plain, match theme.Style) string {
	var line strings.Builder
	text, at := term.CleanLine(text), 0
	for _, m := range q.Marks(text) {
		line.WriteString(plain.Paint(text[at:m[0]]) + match.Paint(text[m[0]:m[1]]))
		at = m[1]
	}
	return line.String() + plain.Paint(text[at:])
}
