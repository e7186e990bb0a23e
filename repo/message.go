package repo

import (
	"slices"
	"strings"

	"chathub/chat"
)

const (
	subjectRunes = 60  // of the text in a subject that we write
	lineRunes    = 200 // in a trailer, or in a subject that somebody else wrote
)

// CommitMessage is the message of one of our commits. The id and model may be empty. Everything given is cut
// down to a single line, so that no text can pass for a trailer.
func CommitMessage(action chat.Action, text, id, model string) string {
	var m strings.Builder
	m.WriteString(strings.TrimSuffix(string(action)+": "+chat.Line(text, subjectRunes), ": ") + "\n\n")
	for _, trailer := range [][2]string{{"Chat", id}, {"Action", string(action)}, {"Model", model}} {
		if value := chat.Line(trailer[1], lineRunes); value != "" {
			m.WriteString(trailer[0] + ": " + value + "\n")
		}
	}
	return m.String()
}

// readMessage returns a commit's subject and action. One that has no action of ours was made by hand.
func readMessage(message string) (subject string, action chat.Action) {
	subject, body, _ := strings.Cut(strings.TrimSpace(message), "\n\n")
	subject = chat.Line(subject, lineRunes)
	for line := range strings.Lines(body[max(0, strings.LastIndex(body, "\n\n")):]) {
		value, ok := strings.CutPrefix(line, "Action: ")
		if action = chat.Action(strings.TrimSpace(value)); ok && isAction(action) {
			return subject, action
		}
	}
	return subject, chat.ActionExternal
}

func isAction(a chat.Action) bool {
	return slices.Contains([]chat.Action{chat.ActionUser, chat.ActionAssistant, chat.ActionImport, chat.ActionRestore,
		chat.ActionFork, chat.ActionSwitch, chat.ActionUpdate, chat.ActionDelete, chat.ActionExternal, chat.ActionMerge,
		chat.ActionPurge}, a)
}
