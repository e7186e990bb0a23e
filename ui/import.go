package ui

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"chathub/chat/importer"
	"chathub/repo"
	"chathub/ui/markdown"
)

// importing is the import that is running, if one is, and the report of the last.
type importing struct {
	cancel context.CancelFunc
	report *pager
}

func importRuns(a *app) bool { return a.importing.cancel != nil }
func hasReport(a *app) bool  { return a.importing.report != nil }

func isImport(p repo.Progress) bool { return p.Task == repo.TaskImport || p.Task == repo.TaskPreview }

// chooseImport offers the likely exports first, so that enter is all it takes.
func (a *app) chooseImport() {
	here, _ := filepath.Abs(".") // with no working folder, there is still the other
	downloads := typedPath("~/Downloads")
	const title = "Import an export"
	p := &picker{title: title, empty: "Looking for exports…"}
	a.dialog = p
	a.load(func() result {
		likely := importer.Likely(a.ctx, downloads, here)
		return func() {
			var choices []choice
			for _, c := range likely {
				detail := c.Source + " · " + c.Modified.Local().Format(time.DateOnly)
				choices = append(choices, choice{label: homely(c.Path), detail: detail, run: func() { a.previewImport(c.Path) }})
			}
			if p.empty = ""; len(choices) == 0 {
				p.note = "No export was found in Downloads or here. ChatGPT, Claude, Open WebUI, Gemini, DeepSeek and Grok each make one from their settings."
			}
			p.typed = func(text string) []choice {
				return []choice{{label: "Import " + unquote(text), run: func() { a.previewImport(typedPath(text)) }}}
			}
			p.set(append(choices,
				choice{label: "Type a path…", run: func() { a.askPath(title, "A zip, a folder or a JSON file. You can drag it in.", "", a.previewImport) }},
				choice{label: "Browse for a file…", run: func() { a.browse(here, a.previewImport) }}))
		}
	})
}

// runImport reads an export beside the app, which stays usable.
func (a *app) runImport(path string, o repo.ImportOptions, then func(repo.ImportReport, error)) {
	ctx, cancel := context.WithCancel(a.ctx)
	a.importing.cancel = cancel
	a.spawnWrite(a.holding(func() result {
		defer cancel()
		report, err := a.repo.Import(ctx, []string{path}, o)
		return func() {
			a.importing.cancel = nil
			then(report, err)
		}
	}))
}

func (a *app) previewImport(path string) {
	waiting := newQuestion("Import", "Reading "+homely(path)+"…", choice{})
	waiting.set(waiting.all[1:])
	waiting.closed = func() {
		if importRuns(a) {
			a.importing.cancel()
		}
	}
	a.dialog = waiting
	a.runImport(path, repo.ImportOptions{DryRun: true}, func(r repo.ImportReport, err error) {
		if a.dialog != waiting {
			return
		}
		if a.dialog = nil; r.Added+r.Updated+r.Unchanged > 0 || !a.failed(err) {
			a.confirmImport(path, r, err, false)
		}
	})
}

// confirmImport shows what importing would do. An export that is cut short comes with its problem.
func (a *app) confirmImport(path string, r repo.ImportReport, problem error, attachments bool) {
	lines := []string{homely(path), fmt.Sprintf("%s, from %s to %s", english.WordSeries(r.Sources, "and"),
		r.First.Local().Format(time.DateOnly), r.Last.Local().Format(time.DateOnly)), "", importCounts(r, "new")}
	if problem != nil {
		lines = append(lines, problem.Error())
	}
	box := "[ ]"
	if attachments {
		box = "[x]"
	}
	a.dialog = newQuestion("Import this export?", strings.Join(lines, "\n"),
		choice{label: "Import", run: func() { a.startImport(path, attachments) }},
		choice{label: fmt.Sprintf("%s Store %s (%s)", box, english.Plural(r.Attachments, "attachment", ""), humanize.Bytes(uint64(r.AttachmentBytes))),
			key: "a", run: func() { a.confirmImport(path, r, problem, !attachments) }})
}

func importCounts(r repo.ImportReport, added string) string {
	text := fmt.Sprintf("%s %s, %s updated, %s unchanged", humanize.Comma(int64(r.Added)), added,
		humanize.Comma(int64(r.Updated)), humanize.Comma(int64(r.Unchanged)))
	if len(r.Skipped) > 0 {
		text += fmt.Sprintf(", %d skipped", len(r.Skipped))
	}
	return text
}

func (a *app) startImport(path string, attachments bool) {
	a.runImport(path, repo.ImportOptions{Attachments: attachments}, func(r repo.ImportReport, err error) {
		lines := []string{"Imported " + homely(path) + ":", importCounts(r, "added")}
		switch {
		case errors.Is(err, context.Canceled):
			lines = append(lines, "", "The import was cancelled. Importing again finishes it.")
		case err != nil:
			lines = append(lines, "", err.Error())
		}
		for _, warning := range r.Warnings {
			lines = append(lines, "", warning)
		}
		if len(r.Skipped) > 0 {
			lines = append(lines, "", "Skipped:")
		}
		for _, s := range r.Skipped {
			lines = append(lines, "• "+s.Item+": "+s.Reason)
		}
		a.importing.report = newPager("Import report", func(width int) []string { return markdown.Plain(strings.Join(lines, "\n"), width) })
		if !a.offer(a.importing.report) {
			a.warn("The import has ended: " + importCounts(r, "added") + ". Its report is in the menu.")
			a.failed(err)
		}
		a.refresh()
		a.tidyUp()
	})
}
