package importer

import (
	"bytes"
	"cmp"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"chathub/chat"
)

// sideFiles is what ChatGPT's export says of its chats outside them.
type sideFiles struct {
	feedback map[string]chat.Feedback // by message id
	names    map[string]string        // of assets, by id
	shards   map[*member][]string     // the files that each manifest lists
}

func newSideFiles() sideFiles {
	return sideFiles{map[string]chat.Feedback{}, map[string]string{}, map[*member][]string{}}
}

// read takes in a side file, and reports whether m is one.
func (s *sideFiles) read(x *Export, m *member) bool {
	var take func(data []byte) error
	switch m.base() {
	case "message_feedback.json":
		take = s.takeFeedback
	case "conversation_asset_file_names.json":
		take = s.takeNames
	case "library_files.json":
		take = s.takeLibrary
	case "export_manifest.json":
		take = func(data []byte) error { return s.takeManifest(m, data) }
	case "model_comparisons.json", "group_chats.json":
		if start, _ := m.peek(1 << 10); strings.Count(string(start), `":`) > 1 {
			x.warn("%s is not empty, but chathub does not read it: keep the export", m.name)
		}
		return true
	case "user.json", "users.json", "user_settings.json", "shared_conversations.json", "projects.json", "memories.json":
		m.input.supports = true // it has no chats, which is no fault
		return false
	default:
		return false
	}
	data, err := m.peek(maxConversation)
	if err == nil {
		data, err = io.ReadAll(asText(bytes.NewReader(data)))
	}
	if err == nil {
		err = take(data)
	}
	if err != nil {
		x.warn("%s was left out: %v", m.name, err)
	}
	return true
}

func (s *sideFiles) takeFeedback(data []byte) error {
	records, _, err := decode[[]struct {
		ID        string         `json:"id"`
		MessageID string         `json:"message_id"`
		Rating    string         `json:"rating"`
		Content   jsontext.Value `json:"content"`
	}](data)
	for _, r := range records {
		if r.Content.Kind() == '"' {
			r.Content = []byte(peek[string](r.Content))
		}
		f := chat.Feedback{Text: peek[struct {
			Text string `json:"text"`
		}](r.Content).Text}
		switch rating := strings.ToLower(r.Rating); {
		case strings.HasSuffix(rating, chat.Up):
			f.Rating = chat.Up
		case strings.HasSuffix(rating, chat.Down):
			f.Rating = chat.Down
		}
		s.feedback[cmp.Or(r.MessageID, r.ID)] = f
	}
	delete(s.feedback, "")
	return err
}

func (s *sideFiles) takeNames(data []byte) error {
	names, _, err := decode[map[string]string](data)
	for file, name := range names {
		if name != "" {
			s.names[strings.TrimSuffix(path.Base(file), ".dat")] = path.Base(name)
		}
	}
	return err
}

func (s *sideFiles) takeLibrary(data []byte) error {
	files, _, err := decode[[]struct {
		ID   string `json:"file_id"`
		Name string `json:"file_name"`
	}](data)
	for _, f := range files {
		s.names[f.ID] = cmp.Or(s.names[f.ID], f.Name)
	}
	return err
}

func (s *sideFiles) takeManifest(m *member, data []byte) error {
	manifest, _, err := decode[struct {
		Logical map[string]struct {
			Files []string `json:"files"`
		} `json:"logical_files"`
	}](data)
	s.shards[m] = manifest.Logical["conversations.json"].Files
	return err
}

// checkManifests warns of the shards that no part of the export has.
func (x *Export) checkManifests() {
	present := map[string]bool{}
	for _, m := range x.byName {
		present[m.base()] = true
	}
	for manifest, shards := range x.sides.shards {
		missing := slices.DeleteFunc(shards, func(name string) bool { return present[path.Base(name)] })
		if len(missing) > 0 {
			x.warn("%s lists chats in files that are missing (%s): if the download has other parts, import them too",
				manifest.name, chat.Line(strings.Join(missing, ", "), 300))
		}
	}
}
