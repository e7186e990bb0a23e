package repo

import (
	"context"
	"errors"
	"fmt"

	"chathub/repo/catalog"
)

// Finding is one result of a check-up.
type Finding struct {
	OK   bool
	Text string
	Mend string // what to do, where Text does not say
}

// Check looks the repository over. It leaves hand edits uncommitted.
func (r *Repo) Check(ctx context.Context) []Finding {
	findings := []Finding{{OK: true, Text: "the repository " + r.Dir() + " is writable"}}
	if err := r.Writable(); err != nil {
		findings[0] = Finding{Text: err.Error()}
	}
	return append(append(findings, r.checkCatalog(ctx)), r.checkChats(ctx)...)
}

func (r *Repo) checkCatalog(ctx context.Context) Finding {
	err := errors.Join(r.catalog.Verify(ctx), r.index.Verify(ctx))
	switch {
	case r.catalog.InMemory(), r.index.InMemory():
		return Finding{Text: "the catalog cannot be kept on disk, so every start builds it again",
			Mend: "make " + r.git.StateDir() + " writable, and check that its disk has room"}
	case errors.Is(err, catalog.ErrLost):
		return Finding{OK: true, Text: "the catalog was damaged, and is being built again from git"}
	case err != nil:
		return Finding{Text: "cannot check the catalog: " + err.Error()}
	}
	return Finding{OK: true, Text: "the catalog is sound"}
}

func (r *Repo) checkChats(ctx context.Context) (findings []Finding) {
	_, problems, err := r.findEdits(ctx)
	if err == nil {
		problems, err = r.withCommittedProblems(ctx, problems)
	}
	var files []catalog.File
	if err == nil {
		files, err = r.listNow(ctx, catalog.Selection{}, true)
	}
	if err != nil {
		return []Finding{{Text: "cannot read the chats: " + err.Error(), Mend: "run `git fsck` in " + r.Dir()}}
	}
	for _, p := range append(problems, r.recoverReplies()...) {
		findings = append(findings, Finding{Text: p.Error()})
	}
	if len(problems) == 0 {
		findings = append(findings, Finding{OK: true, Text: fmt.Sprintf("every chat can be read (%d)", len(files))})
	}
	return findings
}
