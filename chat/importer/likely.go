package importer

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// Candidate is a file or folder that looks like an export.
type Candidate struct {
	Path, Source string
	Modified     time.Time
}

// Likely finds the exports that lie directly in some folders, newest first. It judges by content, and so gives
// each file only a moment.
func Likely(ctx context.Context, folders ...string) (found []Candidate) {
	const mostTried, mostFound, patience = 200, 10, 500 * time.Millisecond
	var tried []Candidate
	for _, folder := range slices.Compact(folders) {
		entries, _ := os.ReadDir(folder) // a folder that is missing has no exports
		for _, entry := range entries {
			path := filepath.Join(folder, entry.Name())
			if info, err := os.Stat(path); err == nil && mayBeExport(path, info.IsDir()) {
				tried = append(tried, Candidate{Path: path, Modified: info.ModTime()})
			}
		}
	}
	slices.SortStableFunc(tried, func(a, b Candidate) int { return b.Modified.Compare(a.Modified) })
	for _, c := range tried[:min(len(tried), mostTried)] {
		brief, stop := context.WithTimeout(ctx, patience)
		if c.Source = sourceOf(brief, c.Path); c.Source != "" {
			found = append(found, c)
		}
		if stop(); len(found) == mostFound || ctx.Err() != nil {
			break
		}
	}
	return found
}

// mayBeExport keeps the search from walking through every project and photo album.
func mayBeExport(path string, isFolder bool) bool {
	if !isFolder {
		return slices.Contains([]string{".zip", ".json", ".jsonl", ".html"}, strings.ToLower(filepath.Ext(path)))
	}
	entries, _ := os.ReadDir(path)
	return filepath.Base(path) == "Takeout" || slices.ContainsFunc(entries, func(e os.DirEntry) bool {
		return strings.HasPrefix(e.Name(), "conversations") && filepath.Ext(e.Name()) == ".json"
	})
}

func sourceOf(ctx context.Context, path string) string {
	x, err := Open(ctx, []string{path})
	if err == nil {
		defer x.Close()
		for item := range x.Items(ctx) {
			if item.source != "" {
				return item.source
			}
		}
	}
	if ctx.Err() != nil && strings.EqualFold(filepath.Ext(path), ".zip") {
		return "a large zip" // as the one with zips inside is
	}
	return ""
}
