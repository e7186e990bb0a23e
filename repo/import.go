package repo

import (
	"context"
	"errors"
	"slices"
	"time"

	"chathub/chat/importer"
	"chathub/repo/catalog"
)

// The tasks that an import reports progress under.
const (
	TaskPreview = "Reading the export"
	TaskImport  = "Importing"
)

// ImportOptions say how to import.
type ImportOptions struct {
	DryRun      bool // only count
	Attachments bool // store their bytes
}

// ImportReport is what an import did, or would do. A chat that the export has twice counts once.
type ImportReport struct {
	Sources                   []string
	First, Last               time.Time
	Added, Updated, Unchanged int
	Attachments               int // those whose bytes are in the export, and are stored only if the option says so
	AttachmentBytes           int64
	Skipped                   []importer.Skip
	Warnings                  []string
}

// outcome is what an import does to a chat. A later one outranks an earlier.
type outcome int

const (
	unchanged outcome = iota + 1
	updated
	added
)

// importRun is one import. Batches are read and encoded on all cores while the one before is committed.
type importRun struct {
	*Repo
	ImportOptions
	stored  map[string]string // the paths of the chats that were there at the start
	deleted map[string]bool

	// Only the goroutine that commits has these.
	written  map[string]string
	outcomes map[string]outcome
	files    map[string]bool
	report   ImportReport
}

// Import adds what exports have to the history, with one commit for each chat that changes. The report is
// valid even with an error: all that could be read before it has been imported.
func (r *Repo) Import(ctx context.Context, paths []string, o ImportOptions) (ImportReport, error) {
	export, err := importer.Open(ctx, paths)
	if err != nil {
		return ImportReport{}, err
	}
	defer export.Close()
	run := &importRun{Repo: r, ImportOptions: o, stored: map[string]string{}, deleted: map[string]bool{},
		written: map[string]string{}, outcomes: map[string]outcome{}, files: map[string]bool{}}
	if err := run.survey(ctx); err != nil {
		return ImportReport{}, err
	}
	if err = run.all(ctx, export); err == nil {
		err = export.Err()
	}
	counts := map[outcome]int{}
	for _, o := range run.outcomes {
		counts[o]++
	}
	run.report.Added, run.report.Updated, run.report.Unchanged = counts[added], counts[updated], counts[unchanged]
	run.report.Warnings = export.Warnings()
	return run.report, err
}

// survey finds out which chats there are, and which were deleted: no import brings those back.
func (run *importRun) survey(ctx context.Context) error {
	if !run.DryRun {
		if err := run.CommitEdits(ctx); err != nil {
			return err
		}
	}
	present, err := run.listNow(ctx, catalog.Selection{Shelf: Everything}, false)
	if err != nil {
		return err
	}
	run.stored = ownersOf(present)
	gone, err := run.Repo.deleted(ctx)
	for _, f := range gone {
		run.deleted[f.ID] = run.stored[f.ID] == ""
	}
	return err
}

func (run *importRun) all(ctx context.Context, export *importer.Export) (err error) {
	task := TaskImport
	if run.DryRun {
		task = TaskPreview
	}
	m := run.meter(task)
	defer m.end()
	total := int(export.Size()>>10) + 1
	m.show(0, total)
	reading, stop := context.WithCancel(ctx)
	defer stop()
	batches := make(chan []arrival)
	go func() {
		defer close(batches)
		run.readBatches(reading, export, batches)
	}()
	for batch := range batches {
		if err != nil || ctx.Err() != nil {
			continue
		}
		if err = run.store(ctx, batch); err != nil {
			stop()
		}
		m.show(int(batch[len(batch)-1].at>>10), total)
	}
	return errors.Join(err, ctx.Err())
}

// count enters a chat in the report, once its fate is certain.
func (run *importRun) count(a *arrival) {
	r := &run.report
	r.Skipped = append(r.Skipped, a.Skipped...)
	if a.outcome == 0 {
		return
	}
	run.outcomes[a.id] = max(run.outcomes[a.id], a.outcome)
	if !slices.Contains(r.Sources, a.Source) {
		r.Sources = append(r.Sources, a.Source)
	}
	if !a.first.IsZero() && (r.First.IsZero() || a.first.Before(r.First)) {
		r.First = a.first
	}
	if a.last.After(r.Last) {
		r.Last = a.last
	}
	for _, f := range a.Files {
		if always := f.SHA256 != "" && !run.Attachments; !always && !run.files[f.Key] {
			run.files[f.Key], r.Attachments, r.AttachmentBytes = true, r.Attachments+1, r.AttachmentBytes+f.Size
		}
	}
}
