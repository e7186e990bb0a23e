package repo

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/go-json-experiment/json"

	"chathub/chat"
	"chathub/repo/gitstore"
)

const (
	modelsFile      = "models.json"
	maxRecentModels = 20
)

// Draft is a message that is not sent yet. Drafts stay on this machine, and are never committed.
type Draft struct {
	Text  string   `json:"text"`
	Files []string `json:"files,omitempty"` // the paths of what is to be attached
}

func draftFile(id string) string {
	return filepath.Join("drafts", chat.Digest([]byte(id))[:32]+".json")
}

// Draft returns the draft of a chat, or for "", of the new chat. Having none is no error.
func (r *Repo) Draft(id string) (d Draft, err error) {
	err = r.readState(draftFile(id), &d)
	return d, err
}

// SaveDraft keeps a draft durably. An empty one removes it, and a purged chat's is not kept.
func (r *Repo) SaveDraft(id string, d Draft) error {
	if d.Text == "" && len(d.Files) == 0 || r.WasPurged(id) {
		return os.RemoveAll(r.statePath(draftFile(id)))
	}
	return r.writeState(draftFile(id), d)
}

// RecentModels lists the models used here, newest first.
func (r *Repo) RecentModels() []string {
	var models []string
	if r.readState(modelsFile, &models) != nil {
		return nil // they are only a convenience, and UseModel starts the list again
	}
	return models
}

// UseModel puts a model first among the recent ones.
func (r *Repo) UseModel(name string) error {
	models := r.RecentModels()
	if slices.Index(models, name) == 0 {
		return nil
	}
	models = slices.Insert(slices.DeleteFunc(models, func(m string) bool { return m == name }), 0, name)
	return r.writeState(modelsFile, models[:min(len(models), maxRecentModels)])
}

// readState leaves value as it is if the file does not exist.
func (r *Repo) readState(name string, value any) error {
	data, err := os.ReadFile(r.statePath(name))
	if err == nil {
		err = json.Unmarshal(data, value)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("cannot read %s: %w", r.statePath(name), err)
	}
	return nil
}

func (r *Repo) writeState(name string, value any) error {
	path := r.statePath(name)
	data, err := json.Marshal(value, chat.JSONOptions)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return gitstore.WriteFile(path, data)
}
