// Package query owns what a search means: how it is typed, which text it matches, and where. The index only
// proposes candidates, and this package has the last word on each.
package query

import (
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"chathub/chat"
	"chathub/chat/date"
)

// MaxLength is the most characters in a query.
const MaxLength = 1000

// Query is a parsed search. Nothing changes one, so goroutines may share it.
type Query struct {
	Terms   []Term         // all must be in one passage
	Pattern *regexp.Regexp // in place of Terms
	Filter
}

// Term is a word or a phrase. If it starts with a letter, it matches only where a word starts.
type Term struct {
	Text string // folded
	Open bool   // it ends in a word, which may go on
}

// Filter narrows a search by what is known about a message. Its texts are folded.
type Filter struct {
	Roles         []chat.Role // any of these
	Models        []string    // its model's name holds any of these
	Tags          []string    // its chat has all of these
	After, Before time.Time   // from After, and up to but not at Before; zero is no bound
}

// Parse reads a search as a person typed it. Dates are in now's time zone.
func Parse(text string, regex bool, now time.Time) (*Query, error) {
	if len(text) > utf8.UTFMax*MaxLength || utf8.RuneCountInString(text) > MaxLength {
		return nil, fmt.Errorf("a search can be at most %d characters long", MaxLength)
	}
	q := new(Query)
	parse := q.parseWords
	if regex {
		parse = q.parsePattern
	}
	if err := parse(text, now); err != nil {
		return nil, err
	}
	return q, nil
}

// Empty reports whether nothing was asked for.
func (q *Query) Empty() bool {
	return !q.HasText() && len(q.Roles)+len(q.Models)+len(q.Tags) == 0 && q.After.IsZero() && q.Before.IsZero()
}

// HasText reports whether the query is more than filters.
func (q *Query) HasText() bool {
	return len(q.Terms) > 0 || q.Pattern != nil
}

// CoversTitles reports whether a title can be a hit. It has no role or model, and filters alone list messages.
func (q *Query) CoversTitles() bool {
	return q.HasText() && len(q.Roles)+len(q.Models) == 0
}

func (q *Query) parseWords(text string, now time.Time) error {
	for rest := strings.TrimSpace(fold(text)); rest != ""; rest = strings.TrimSpace(rest) {
		if name, value, after := cutFilter(rest); name != "" {
			if err := q.addFilter(name, value, now); err != nil {
				return err
			}
			rest = after
			continue
		}
		var word string
		var closed bool
		word, closed, rest = cutWord(rest)
		last, _ := utf8.DecodeLastRuneInString(word)
		if term := (Term{Text: word, Open: !closed && inWord(last)}); !slices.Contains(q.Terms, term) {
			q.Terms = append(q.Terms, term)
		}
	}
	return nil
}

// cutWord takes a word or a quoted phrase off the front. A phrase that is still being typed runs to the end. Quotes
// that do not stand round whole words, as in print("hi") and "key":, are text like any other.
func cutWord(text string) (word string, closed bool, rest string) {
	if inside, quoted := strings.CutPrefix(text, `"`); quoted {
		word, rest, closed = strings.Cut(inside, `"`)
		if word = strings.TrimSpace(word); word != "" && endOfWord(rest) == 0 {
			return word, closed, rest
		}
	}
	end := endOfWord(text)
	return text[:end], false, text[end:]
}

func endOfWord(text string) int {
	if end := strings.IndexFunc(text, unicode.IsSpace); end >= 0 {
		return end
	}
	return len(text)
}

// cutFilter takes a filter off the front, if there is one. A name with no value is only a word.
func cutFilter(text string) (name, value, rest string) {
	name, rest, _ = strings.Cut(text, ":")
	if !slices.Contains([]string{"role", "model", "tag", "after", "before"}, name) || endOfWord(rest) == 0 {
		return "", "", text
	}
	value, _, rest = cutWord(rest)
	return name, chat.Fold(value), rest
}

func (q *Query) addFilter(name, value string, now time.Time) (err error) {
	switch name {
	case "role":
		roles := []chat.Role{chat.User, chat.Assistant, chat.System}
		if i := slices.IndexFunc(roles, func(r chat.Role) bool { return strings.HasPrefix(string(r), value) }); i >= 0 {
			q.Roles = append(q.Roles, roles[i])
		} else {
			err = fmt.Errorf("%q is not a role: write user, assistant or system", value)
		}
	case "model":
		q.Models = append(q.Models, value)
	case "tag":
		q.Tags = append(q.Tags, strings.TrimPrefix(value, "#"))
	case "after":
		q.After, err = date.Start(value, now)
	case "before":
		q.Before, err = date.Start(value, now)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

// parsePattern takes filters only from the front and the back, so that the pattern stays just as it was typed.
// Text that is all filters is a pattern too.
func (q *Query) parsePattern(text string, now time.Time) (err error) {
	for {
		name, value, rest := cutFilter(text)
		if rest = strings.TrimLeftFunc(rest, unicode.IsSpace); name == "" || rest == "" {
			if name, value, rest = cutLastFilter(text); name == "" {
				break
			}
		}
		if err := q.addFilter(name, value, now); err != nil {
			return err
		}
		text = rest
	}
	if text == "" {
		return nil
	}
	q.Pattern, err = regexp.Compile(text)
	if e, ok := errors.AsType[*syntax.Error](err); ok {
		return fmt.Errorf("not a Go regular expression: %s: `%s`", e.Code, e.Expr)
	}
	return err
}

// cutLastFilter takes a filter off the back, if something comes before it.
func cutLastFilter(text string) (name, value, rest string) {
	for i, r := range text {
		if !unicode.IsSpace(r) {
			continue
		}
		name, value, after := cutFilter(text[i+utf8.RuneLen(r):])
		if rest = strings.TrimRightFunc(text[:i], unicode.IsSpace); name != "" && rest != "" && strings.TrimSpace(after) == "" {
			return name, value, rest
		}
	}
	return "", "", text
}
