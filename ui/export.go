package ui

import (
	"github.com/dustin/go-humanize/english"

	"chathub/chat"
	"chathub/repo"
	"chathub/ui/export"
)

func (a *app) exportChat() {
	s := a.target()
	a.settleSwitch()
	a.chooseExport("Export “"+s.Title+"”", []string{s.ID}, func(format string) string {
		return export.FileName(&chat.Chat{ID: s.ID, Title: s.Title}, format)
	})
}

func (a *app) exportAll() {
	a.chooseExport("Export all chats", nil, func(format string) string { return "chats." + format })
}

// chooseExport asks for a format and a path. With no ids, it exports every chat.
func (a *app) chooseExport(title string, ids []string, name func(format string) string) {
	var choices []choice
	for _, f := range [][3]string{
		{"md", "Markdown", "to read and edit"},
		{"html", "HTML", "a page that needs nothing else"},
		{"csv", "CSV", "a row for each message"},
		{"jsonl", "JSON Lines", "everything, and it imports again"},
	} {
		choices = append(choices, choice{label: f[1], detail: f[2], words: f[0], run: func() {
			a.askPath(title, "To one file, or to a folder with a file for each chat.", name(f[0]), func(path string) {
				a.say("Exporting…")
				a.writeTo(path, func(overwrite bool) (string, error) { return a.export(path, f[0], ids, overwrite) })
			})
		}})
	}
	p := &picker{title: title}
	p.set(choices)
	a.dialog = p
}

func (a *app) export(path, format string, ids []string, overwrite bool) (done string, err error) {
	if ids == nil {
		all, err := a.repo.List(a.ctx, repo.ListQuery{})
		if err != nil {
			return "", err
		}
		for _, s := range all {
			ids = append(ids, s.ID)
		}
	}
	_, err = export.ToPath(a.ctx, path, format, export.Source{IDs: ids, Load: a.repo.Load, Attachment: a.repo.Attachment}, overwrite)
	return "Exported " + english.Plural(len(ids), "chat", "") + " to " + homely(path) + ".", err
}
