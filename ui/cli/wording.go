package cli

import (
	"fmt"
	"strings"
	"time"
	"unicode"

	"chathub/chat"
)

// count is a number with its noun, as in "1 chat" and "2 chats".
func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// localTime is a time as the commands print it, which is also a spelling that REV takes.
func localTime(t time.Time) string { return t.Local().Format("2006-01-02 15:04") }

// shortHash is the start of a commit's id, as the app and git show it.
func shortHash(hash string) string { return hash[:min(len(hash), 7)] }

// named is a chat's title, for a sentence.
func named(c *chat.Chat) string { return "“" + chat.Line(c.Title, 60) + "”" }

// shellWord quotes an id or a path for a command that a person will copy.
func shellWord(text string) string {
	special := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_./:@", r)
	}
	if strings.ContainsFunc(text, special) {
		return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
	}
	return text
}
